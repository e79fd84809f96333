"""A trained model with its order."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from taskorder import files
from taskorder.entry import Entry, Given
from taskorder.errors import InputError
from taskorder.form import Field, Form, Kind
from taskorder.models import archive
from taskorder.models.network import Network
from taskorder.progress import Progress, silent
from taskorder.records import Records


class Assistant:
    """Suggests values, field by field. Get one from `taskorder.train` or `taskorder.load`."""

    def __init__(self, form: Form, model: Network, order: Sequence[int]) -> None:
        self._form, self._model, self._order = form, model, tuple(order)

    def __repr__(self) -> str:
        return f"<Assistant for {self._form.name!r}: {', '.join(self.order)}>"

    @property
    def order(self) -> list[str]:
        """The choice fields' names, in the learned order."""
        return [self._form.fields[field_id].name for field_id in self._order]

    def start(self, values: Mapping[str, Given] | None = None, *, adaptive: bool = False) -> Entry:
        """Begin a record, with any values that are known already."""
        if adaptive:
            raise InputError("This version has only the fixed order. Leave out adaptive=True.")
        if values is not None and not hasattr(values, "items"):
            raise InputError('Give the known values by field name, as in start({"summary": "Chess engine"}).')
        return Entry(self._form, self._model, self.order, {} if values is None else values)

    def save(self, path: files.FilePath) -> None:
        files.write_bytes(path, to_bytes(self))


def train(records: Records, seed: int = 0, *, progress: Progress = silent) -> Assistant:
    """Learn suggestions, and the order that saves most effort, from past records."""
    from taskorder.training import learn  # the compiler behind it is slow to load, and filling does not need it

    learned = learn(records, seed, progress)
    return Assistant(records.form, learned.model, learned.order)


def load(path: files.FilePath) -> Assistant:
    """Open a model file that `Assistant.save` or `taskorder train` wrote."""
    return from_bytes(files.read_bytes(path), str(path))


def to_bytes(assistant: Assistant) -> bytes:
    return archive.pack({"form": asdict(assistant._form), "order": assistant._order} | assistant._model.to_parts())


def from_bytes(content: bytes, name: str) -> Assistant:
    with archive.unpacked(content, name) as parts:
        fields = (Field(**field) for field in parts["form"]["fields"])
        fields = (replace(field, kind=Kind(field.kind), values=tuple(field.values)) for field in fields)
        return Assistant(Form(parts["form"]["name"], tuple(fields)), Network.from_parts(parts), parts["order"])


def adapted(assistant: Assistant, form: Form, order: Sequence[int]) -> Assistant:
    """The same model for a later state of its form, which may have new names and values, in a given order."""
    return Assistant(form, assistant._model, order)
