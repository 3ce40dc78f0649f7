"""The kit's SQL, which is DuckDB's, as Spark's. sqlglot does all but a few functions."""

from functools import cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from recompute.errors import InputError

# Spark's spelling of the functions that sqlglot leaves as they are. `:a` and `:b` are the arguments.
SPELLINGS = {
    "EPOCH_US": "unix_micros(cast(:a as timestamp))",
    "ERROR": "raise_error(:a)",
    "ISFINITE": "(abs(:a) < cast('inf' as double))",
    "ROUND_EVEN": "bround(:a, :b)",
    "REGEXP_FULL_MATCH": r"(:a rlike concat('\\A(?:', :b, ')\\z'))",
}


@cache
def for_spark(sql: str) -> str:
    try:
        tree = sqlglot.parse_one(sql, read="duckdb")
        # From the leaves up, so that a call among another's arguments is respelt too.
        for call in reversed(list(tree.find_all(exp.Func))):
            _respell(call)
        return tree.sql("spark", comments=False, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise InputError(f"This SQL cannot be translated for Spark: {str(error).splitlines()[0]}") from None


def _respell(call: exp.Func) -> None:
    name = call.name.upper() if isinstance(call, exp.Anonymous) else call.sql_name()
    if isinstance(call, exp.Log) and call.this.sql() == "10":
        # sqlglot would write `log(10, x)`, a quotient by which 1000 does not give 3.
        call.replace(exp.Anonymous(this="log10", expressions=[call.expression]))
    elif name in SPELLINGS:
        arguments = dict(zip("ab", call.iter_expressions(), strict=False))
        call.replace(exp.replace_placeholders(sqlglot.parse_one(SPELLINGS[name], read="spark"), **arguments))


def is_constant(text: str) -> bool:
    return sqlglot.parse_one(text, read="duckdb").find(exp.Column) is None


def local_type(spark_type: str) -> str:
    """DuckDB's name for one of Spark's types."""
    name = exp.DataType.build(spark_type, dialect="spark", udt=True).sql("duckdb")
    return {"TEXT": "VARCHAR", "INT": "INTEGER", "REAL": "FLOAT"}.get(name, name)
