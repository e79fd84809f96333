"""Statements for many rows at once.

SQLAlchemy works through each row's dictionary and each member of an IN list, which takes longer than the database
does. These work by column, and convert what all rows share only once.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from taskorder.store.database import Transaction

Row = Mapping[str, Any]


def insert(transaction: Transaction, table: sa.Table, shared: Row, rows: Sequence[Row]) -> None:
    """All rows have the same keys. Columns get none of the defaults that the schema gives in Python."""
    if rows:
        names = [*shared, *rows[0]]
        places = ", ".join([_place(transaction)] * len(names))
        _run(
            transaction,
            table,
            f"INSERT INTO {table.name} ({', '.join(names)}) VALUES ({places})",
            shared,
            rows,
            rows[0],
        )


def update(transaction: Transaction, table: sa.Table, shared: Row, rows: Sequence[Row]) -> None:
    """All rows have the same keys, and "id" among them says which row is meant."""
    if rows:
        own = [name for name in rows[0] if name != "id"]
        place = _place(transaction)
        settings = ", ".join(f"{name} = {place}" for name in (*shared, *own))
        _run(transaction, table, f"UPDATE {table.name} SET {settings} WHERE id = {place}", shared, rows, [*own, "id"])


def _run(
    transaction: Transaction, table: sa.Table, sql: str, shared: Row, rows: Sequence[Row], own: Iterable[str]
) -> None:
    def converted(name: str, column: list[Any]) -> list[Any]:
        dialect = transaction.dialect
        convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
        return [None if part is None else convert(part) for part in column] if convert else column

    constants = (repeat(converted(name, [part])[0]) for name, part in shared.items())
    columns = (converted(name, [row[name] for row in rows]) for name in own)
    transaction.exec_driver_sql(sql, list(zip(*constants, *columns, strict=False)))


def _place(transaction: Transaction) -> str:
    return "?" if transaction.dialect.name == "sqlite" else "%s"


def among(column: sa.Column[int]) -> sa.ColumnElement[bool]:
    """Test a column against the parameter "wanted", a list of numbers of any length that is bound as one value."""
    return _Among(column, sa.bindparam("wanted", type_=sa.JSON().with_variant(sa.ARRAY(sa.BigInteger), "postgresql")))


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _among_in_sqlite(among: _Among, compiler: SQLCompiler, **options: Any) -> str:
    return "{} IN (SELECT value FROM json_each({}))".format(
        *(compiler.process(part, **options) for part in among.clauses)
    )


@compiles(_Among, "postgresql")
def _among_in_postgres(among: _Among, compiler: SQLCompiler, **options: Any) -> str:
    return "{} = ANY({})".format(*(compiler.process(part, **options) for part in among.clauses))
