"""Finding forms, and making them from files."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from weakref import WeakKeyDictionary

from taskorder import files
from taskorder.errors import not_found
from taskorder.form import Form
from taskorder.records import Records
from taskorder.store import forms as stored
from taskorder.store import records as stored_records
from taskorder.store.database import Transaction
from taskorder.store.records import Origin
from taskorder.tables.options import ReadOptions
from taskorder.workspace import Workspace, demos


@dataclass(frozen=True)
class StoredForm:
    id: int
    form: Form
    order: tuple[int, ...] | None
    """The ids of the choice fields as they are asked. None until the form is trained."""

    @property
    def is_demo(self) -> bool:
        return self.form.name in demos.DEMOS


# Every answer needs its form, and a form can have thousands of values. Its revision tells when to load it anew.
_loaded: WeakKeyDictionary[Workspace, dict[int, tuple[int, Form]]] = WeakKeyDictionary()


def names(workspace: Workspace) -> list[str]:
    """The user's own forms, then the demo forms."""
    with workspace.reading() as transaction:
        own = [row.name for row in stored.all_rows(transaction) if row.name not in demos.DEMOS]
    return [*own, *demos.DEMOS]


def named(workspace: Workspace, name: str) -> StoredForm:
    """A demo form is imported the first time that it is asked for."""
    with workspace.reading() as transaction:
        form_id = next((row.id for row in stored.all_rows(transaction) if row.name == name), None)
    if form_id is None:
        if name not in demos.DEMOS:
            raise not_found("form", name, names(workspace))
        records, examples = demos.read(name)
        form_id = _add(workspace, records, f"demo:{name}", examples)
    return get(workspace, form_id)


def get(workspace: Workspace, form_id: int) -> StoredForm:
    with workspace.reading() as transaction:
        return load(workspace, transaction, form_id)


def load(workspace: Workspace, transaction: Transaction, form_id: int) -> StoredForm:
    """The form as a transaction sees it. Call this before the transaction changes the form, not after."""
    rows = {row.id: row for row in stored.all_rows(transaction)}
    if form_id not in rows:
        raise not_found("form", form_id, (row.name for row in rows.values()))
    row, loaded = rows[form_id], _loaded.setdefault(workspace, {})
    revision, form = loaded.get(form_id, (None, None))
    if form is None or revision != row.revision:
        form = stored.load(transaction, row)
        loaded[form_id] = row.revision, form
    return StoredForm(form_id, form, row.order)


def import_file(workspace: Workspace, path: Path, options: ReadOptions) -> tuple[StoredForm, tuple[str, ...]]:
    """Make a form of a file, and give the notes from reading it. A file that is in already adds nothing."""
    content = files.read_bytes(path)
    digest = hashlib.sha256(content).hexdigest() + options.fingerprint()
    with workspace.reading() as transaction:
        form_id = stored.imported_from(transaction, digest)
    if form_id is not None:
        return get(workspace, form_id), ()
    from taskorder.tables.reading import read_content  # slow to load, and not needed to fill a record

    records = read_content(content, path.name, options).records
    records.form.require_choices()
    taken, stem = names(workspace), records.form.name
    name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem} ({n})") not in taken)
    notes = records.notes
    if name != stem:
        notes += (f'A form named "{stem}" was made from other records or options, so this one is "{name}".',)
    return get(workspace, _add(workspace, replace(records, form=replace(records.form, name=name)), digest)), notes


def _add(workspace: Workspace, records: Records, digest: str, examples: Collection[int] = ()) -> int:
    with workspace.writing() as transaction:
        form_id = stored.imported_from(transaction, digest)  # another tab may have been quicker
        if form_id is None:
            form_id = stored.add(transaction, records.form, digest, records.notes)
            origins = (Origin.EXAMPLE if position in examples else Origin.IMPORTED for position in range(len(records)))
            stored_records.add_all(transaction, form_id, zip(origins, records.rows(), strict=True))
    return form_id
