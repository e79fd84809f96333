"""Which changeset put each value on its list, so that an undo or an erasure can take it off again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from taskorder.store.migrations.to_changesets import tables
from taskorder.store.migrations.to_changesets.form import Answer
from taskorder.store.migrations.to_changesets.ledger import Ledger
from taskorder.store.migrations.to_changesets.tables import changesets, clashes, earlier_versions, records


def note_new_values(connection: sa.Connection, ledger: Ledger) -> None:
    """Give each value of an open list to the changeset that used it first."""
    first_uses: dict[int, dict[int | str, tuple[datetime, int]]]
    first_uses = {field.id: {} for field in ledger.form.fields if field.is_open_list}
    if not first_uses:
        return
    for answers, moment, changeset_id in _uses(connection, ledger):
        for field_id, known in first_uses.items():
            answer = answers[field_id] if field_id < len(answers) else None
            for value in answer if isinstance(answer, list) else ():
                if value not in known or moment < known[value][0]:
                    known[value] = (moment, changeset_id)
    brought: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for field_id, known in first_uses.items():
        for value_id in sorted(value for value in known if isinstance(value, int)):
            brought[known[value_id][1]][field_id].append(value_id)
    for changeset_id, new_values in brought.items():
        details = connection.execute(sa.select(changesets.c.details).filter_by(id=changeset_id)).scalar_one()
        update = changesets.update().filter_by(id=changeset_id)
        connection.execute(update.values(details=details | {"new_values": new_values}))


def _uses(connection: sa.Connection, ledger: Ledger) -> Iterator[tuple[Sequence[Answer], datetime, int]]:
    """Yield the answers of each finished version and of each file's clash, with their time and changeset."""
    form_id = ledger.form.id
    own = sa.select(records.c.id).filter_by(form_id=form_id).where(records.c.version > 1)
    for query in (
        _finished(records).where(records.c.form_id == form_id),
        _finished(earlier_versions).where(earlier_versions.c.record_id.in_(own)),
    ):
        yield from connection.execute(query, execution_options={"yield_per": tables.BATCH_ROWS})
    for clash in connection.execute(sa.select(clashes).filter_by(form_id=form_id)):
        if file := ledger.file_with(clash.made_by):
            yield [*[None] * clash.field_id, clash.theirs], file.imported_at, file.changeset_id


def _finished(table: sa.TableClause) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*table.c["answers", "saved_at", "changeset_id"]).where(table.c.arrival != "unfinished")
