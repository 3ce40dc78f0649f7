"""Results as text: terminal, Markdown, LaTeX, JSON and CSV."""
