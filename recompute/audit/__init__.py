"""Claims, and the verdicts that figures give them."""
