"""Printed tables for the terminal, Markdown and LaTeX."""

from collections.abc import Iterable, Sequence

from rich.console import Console

from recompute.engine.printing import PrintedTable
from recompute.output.terminal import grid, heading, is_numeric, paragraph, styled
from recompute.output.text import for_latex, for_markdown


def print_table(out: Console, table: PrintedTable) -> None:
    heading(out, table.title)
    grid(out, table.columns, [list(map(str, row)) for row in table.rows])
    if table.notes:
        out.print()
    for note in table.notes:
        paragraph(out, styled(note, "dim"))


def markdown_grid(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = ["---:" if is_numeric(row[place] for row in rows) else "---" for place in range(len(columns))]
    body = [line(for_markdown(str(cell)) for cell in row) for row in rows]
    return "\n".join([line(map(for_markdown, columns)), line(rule), *body])


def markdown_table(table: PrintedTable) -> str:
    body = markdown_grid(table.columns, table.rows)
    return "\n\n".join([f"### {for_markdown(table.title)}", body, *map(for_markdown, table.notes)])


def latex_table(table: PrintedTable) -> str:
    """Needs the booktabs package."""

    def line(cells: Iterable[object]) -> str:
        return " & ".join(for_latex(str(cell)) for cell in cells) + r" \\"

    sides = "".join("r" if is_numeric(row[place] for row in table.rows) else "l" for place in range(len(table.columns)))
    caption = " ".join(map(for_latex, [table.title.rstrip(".") + ".", *table.notes]))
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{{sides}}}",
            r"\toprule",
            line(table.columns),
            r"\midrule",
            *map(line, table.rows),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            r"\end{table}",
        ]
    )
