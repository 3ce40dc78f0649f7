"""An expression from a flag, for Spark. sqlglot translates syntax and not meaning, so only listed forms pass.

A test runs each form on both engines, over cells chosen to tell them apart.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from recompute.engine.database import literal
from recompute.engine.loading import SPELLINGS
from recompute.errors import InputError, excerpt
from recompute.importers.spellings import ABSENT
from recompute.importers.table.numerals import NUMERAL

NUMBER, TEXT, TRUTH, DAY, NULL = "a number", "a text", "a truth value", "a date", "null"
# For a column's type, its kind and how one machine reads its cells: a float as the decimal that it spells, NaN as null.
COLUMNS = {
    "VARCHAR": (TEXT, "{}"),
    "BOOLEAN": (TRUTH, "{}"),
    "DATE|TIMESTAMP.*": (DAY, "{}"),
    "(TINY|SMALL|BIG)?INT(EGER)?": (NUMBER, "cast({} as bigint)"),
    "DOUBLE": (NUMBER, "nullif({}, cast('nan' as double))"),
    r"FLOAT|DECIMAL\(.*\)": (NUMBER, "nullif(cast(cast({} as varchar) as double), cast('nan' as double))"),
}
# The kind of all a form's operands, and of its result.
FORMS: dict[type[exp.Expr], tuple[str, str]] = {
    **dict.fromkeys((exp.And, exp.Or, exp.Not), (TRUTH, TRUTH)),
    **dict.fromkeys((exp.Add, exp.Sub, exp.Mul, exp.Neg, exp.Abs, exp.Greatest, exp.Least), (NUMBER, NUMBER)),
    **dict.fromkeys((exp.StartsWith, exp.EndsWith, exp.Contains), (TEXT, TRUTH)),
    **dict.fromkeys((exp.DPipe, exp.Replace), (TEXT, TEXT)),
    exp.Length: (TEXT, NUMBER),
}
EQUALITIES = (exp.EQ, exp.NEQ, exp.In, exp.NullSafeEQ, exp.NullSafeNEQ)
ORDERINGS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)
_NUMERAL = literal(f"(?i) *{NUMERAL} *")


class _Term(NamedTuple):
    tree: exp.Expr
    kind: str


class _UnshownError(Exception):
    """Its message is the part of the expression whose meaning may differ."""


def expression(text: str, flag: str, columns: Mapping[str, str]) -> str:
    """`columns` are the source's, with their types. The result is still in DuckDB's SQL."""
    try:
        tree = sqlglot.parse_one(text, read="duckdb", into=exp.Condition)
    except SqlglotError:
        tree = None
    if tree is None or tree.find(exp.Query, exp.Block):
        raise InputError(f"{flag}: give one expression over the row's columns.")
    try:
        return _Checker(flag, columns).term(tree).tree.sql("duckdb", comments=False)
    except _UnshownError as error:
        raise InputError(
            f"{flag}: {excerpt(error)} may mean something else on Spark than on one machine, so it is not run there. "
            "Compute it in a view on the cluster, and import that."
        ) from None


class _Checker:
    def __init__(self, flag: str, columns: Mapping[str, str]) -> None:
        self._flag, self._types = flag, {name.lower(): kind for name, kind in columns.items()}
        self._terms: dict[str, _Term] = {}

    def term(self, node: exp.Expr) -> _Term:
        if (text := node.sql("duckdb")) not in self._terms:
            self._terms[text] = self._checked(node)
        return _Term(self._terms[text].tree.copy(), self._terms[text].kind)

    def _checked(self, node: exp.Expr) -> _Term:
        if isinstance(node, exp.Column):
            return self._column(node)
        if isinstance(node, exp.Literal | exp.Boolean | exp.Null):
            kind = NULL if isinstance(node, exp.Null) else TRUTH if isinstance(node, exp.Boolean) else NUMBER
            return _Term(node.copy(), TEXT if node.is_string else kind)
        if isinstance(node, exp.Paren):
            inner = self.term(node.this)
            return _Term(exp.Paren(this=inner.tree), inner.kind)
        if isinstance(node, exp.Case | exp.If | exp.Coalesce | exp.Nullif):
            return self._choice(node)
        if isinstance(node, (*EQUALITIES, *ORDERINGS)):
            return _Term(self._comparison(node), TRUTH)
        if type(node) in FORMS:
            wanted, kind = FORMS[type(node)]
            return _Term(_rebuilt(node, [self._as(operand, wanted) for operand in node.iter_expressions()]), kind)
        return self._other(node)

    def _other(self, node: exp.Expr) -> _Term:
        second = node.args.get("expression")
        if isinstance(node, exp.Is) and isinstance(second, exp.Null):
            return _Term(_rebuilt(node, [self.term(node.this).tree, second.copy()]), TRUTH)
        if isinstance(node, exp.Like) and second and second.is_string and "\\" not in second.name:
            return _Term(_rebuilt(node, [self._as(node.this, TEXT), second.copy()]), TRUTH)
        if isinstance(node, exp.Div) and second:
            form = f"case when :b = 0 then {self._failure('it divides by zero')} else cast(:a as double) / :b end"
            return _Term(_filled(form, self._as(node.this, NUMBER), self._as(second, NUMBER)), NUMBER)
        if isinstance(node, exp.Log) and (not second or node.this.sql() == "10"):
            failure = self._failure("it takes the logarithm of a number that is not positive")
            form = f"case when :a <= 0 then {failure} else log10(:a) end"
            return _Term(_filled(form, self._as(second or node.this, NUMBER)), NUMBER)
        if isinstance(node, exp.RegexpReplace):
            return _Term(self._first_replaced(node), TEXT)
        if isinstance(node, exp.Cast):
            return _Term(self._cast(node), NUMBER)
        raise _UnshownError(node.sql("duckdb"))

    def _cast(self, node: exp.Cast) -> exp.Expr:
        if node.to.is_type("double"):
            return _filled("cast(:a as double)", self._as(node.this, NUMBER))
        if node.to.is_type("int", "bigint") and self.term(node.this).kind == TRUTH:
            return self._as(node.this, NUMBER)
        # One machine rounds a column's halves to even, and those of a computed decimal away from zero.
        if node.to.is_type("int", "bigint") and isinstance(node.this, exp.Column):
            return _filled("cast(round_even(:a, 0) as bigint)", self._as(node.this, NUMBER))
        raise _UnshownError(node.sql("duckdb"))

    def _first_replaced(self, node: exp.RegexpReplace) -> exp.Expr:
        """Spark would replace every match, and in another dialect. So the pattern must be a plain text."""
        text, *rest = node.iter_expressions()
        is_plain = all(part.is_string and not re.search(r"[\\^$.|?*+()\[\]{}]", part.name) for part in rest)
        if len(rest) != 2 or not is_plain:
            raise _UnshownError(node.sql("duckdb"))
        replaced = "substring(:a, 1, strpos(:a, :b) - 1) || :c || substring(:a, strpos(:a, :b) + length(:b))"
        return _filled(f"case when contains(:a, :b) then {replaced} else :a end", self._as(text, TEXT), *rest)

    def _column(self, node: exp.Column) -> _Term:
        if node.table:
            raise _UnshownError(node.sql("duckdb"))
        if (stored := self._types.get(node.name.lower())) is None:
            raise InputError(f"{self._flag}: no column is called {excerpt(node.name)}. A text goes in 'single quotes'.")
        for types, (kind, form) in COLUMNS.items():
            if re.fullmatch(types, stored):
                return _Term(_filled(form.format(":a"), node), kind)
        raise _UnshownError(f"{node.name}, of the type {stored},")

    def _as(self, node: exp.Expr, wanted: str) -> exp.Expr:
        """A column of text is read as numbers where one is wanted, and the job stops at a cell that is none."""
        tree, kind = self.term(node)
        if kind in (wanted, NULL):
            return tree
        if (kind, wanted) == (TRUTH, NUMBER):
            return _filled("cast(:a as bigint)", tree)
        if (kind, wanted) == (TEXT, NUMBER) and isinstance(node, exp.Column):
            absent = ", ".join(map(literal, ["", *sorted(ABSENT)]))
            failure = self._failure(f"{node.name} holds a cell that is no plain number")
            form = f"case when regexp_full_match(:a, {_NUMERAL}) then cast(:a as double) "
            return _filled(f"{form} when :a is null or lower(:a) in ({absent}) then null else {failure} end", tree)
        raise _UnshownError(f"{node.sql('duckdb')} as {wanted}")

    def _alike(self, nodes: list[exp.Expr]) -> tuple[list[exp.Expr], str]:
        kinds = {self.term(node).kind for node in nodes}
        kind = next((kind for kind in (NUMBER, DAY, TEXT, TRUTH) if kind in kinds), NULL)
        return [self._as(node, kind) for node in nodes], kind

    def _comparison(self, node: exp.Expr) -> exp.Expr:
        sides = list(node.iter_expressions())
        if self.term(sides[0]).kind == DAY:
            return self._with_days(node, sides)
        trees, kind = self._alike(sides)
        computed = [side for side in sides if not side.is_string]
        has_numeral = any(side.is_string and re.fullmatch(NUMERAL, side.name) for side in sides)
        if kind != TEXT or (len(computed) < 2 and not (has_numeral and isinstance(node, ORDERINGS))):
            return _rebuilt(node, trees)
        if not isinstance(node, exp.EQ | exp.NEQ):
            raise _UnshownError(node.sql("duckdb"))
        # One machine takes 1 and 1.0 in two columns of numerals for equal.
        are_numerals = f"regexp_full_match(:a, {_NUMERAL}) and regexp_full_match(:b, {_NUMERAL})"
        failure = self._failure("two cells spell one number in different ways")
        is_twin = f":a != :b and {are_numerals} and try_cast(:a as double) = try_cast(:b as double)"
        return _filled(f"case when {is_twin} then {failure} else :c end", *trees, _rebuilt(node, trees))

    def _with_days(self, node: exp.Expr, sides: list[exp.Expr]) -> exp.Expr:
        """One machine compares a time's text, in which midnight is later than its day."""
        first = sides[0]
        is_day = isinstance(first, exp.Column) and self._types[first.name.lower()] == "DATE"
        are_days = all(side.is_string and re.fullmatch(SPELLINGS["date"], side.name) for side in sides[1:])
        if not are_days or not (is_day or isinstance(node, exp.GTE | exp.LT)):
            raise _UnshownError(node.sql("duckdb"))
        return _rebuilt(node, [side.copy() for side in sides])

    def _choice(self, node: exp.Expr) -> _Term:
        if isinstance(node, exp.Coalesce | exp.Nullif):
            trees, kind = self._alike(list(node.iter_expressions()))
            if isinstance(node, exp.Nullif) and kind == TEXT and not node.expression.is_string:
                raise _UnshownError(node.sql("duckdb"))
            return _Term(_rebuilt(node, trees), kind)
        branches, subject = (node.args["ifs"], node.this) if isinstance(node, exp.Case) else ([node], None)
        tests = [exp.EQ(this=subject.copy(), expression=b.this.copy()) if subject else b.this for b in branches]
        otherwise = node.args.get("default") or node.args.get("false") or exp.Null()
        results, kind = self._alike([*(branch.args["true"] for branch in branches), otherwise])
        ifs = [exp.If(this=self._as(test, TRUTH), true=result) for test, result in zip(tests, results, strict=False)]
        return _Term(exp.Case(ifs=ifs, default=results[-1]), kind)

    def _failure(self, cause: str) -> str:
        return f"error({literal(f'{self._flag}: {cause}')})"


def _rebuilt(node: exp.Expr, operands: list[exp.Expr]) -> exp.Expr:
    copy = node.copy()
    for old, new in zip(list(copy.iter_expressions()), operands, strict=True):
        old.replace(new.copy())
    return copy


def _filled(form: str, *operands: exp.Expr) -> exp.Expr:
    named = {name: exp.Paren(this=operand.copy()) for name, operand in zip("abc", operands, strict=False)}
    return exp.replace_placeholders(sqlglot.parse_one(form, read="duckdb"), **named)
