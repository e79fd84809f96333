"""A trained model with its order."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from taskorder.entry import Entry, Given
from taskorder.errors import InputError
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.models import archive, registry
from taskorder.models.model import Model
from taskorder.ordering import rules
from taskorder.ordering.walk import Adaptation, Walk
from taskorder.runtime import files, plain
from taskorder.runtime.progress import Progress, silent
from taskorder.suggesting.suggester import Suggester
from taskorder.training import Learned, learn, with_model


class Assistant:
    """Suggests values, field by field. Get one from `taskorder.train` or `taskorder.load`."""

    def __init__(self, form: Form, model: Model, order: Sequence[int], adaptation: Adaptation | None = None) -> None:
        self._form = form
        self._model = model
        self._order = tuple(order)
        self._adaptation = adaptation or Adaptation()
        self._suggester = Suggester(form, model)
        self._fixed_walk = Walk(self._suggester, rules.to_positions(form, order))

    def __repr__(self) -> str:
        return f"<Assistant for {self._form.name!r}: {', '.join(self.order)}>"

    @property
    def order(self) -> list[str]:
        """The choice fields' names, in the learned order."""
        return [self._form.fields[field_id].name for field_id in self._order]

    def start(self, values: Mapping[str, Given] | None = None, *, adaptive: bool = False) -> Entry:
        """Begin a record, with any values that are known already. `adaptive` lets the order vary with the record."""
        if values is not None and not hasattr(values, "items"):
            raise InputError('Give the known values by field name, as in start({"summary": "Chess engine"}).')
        walk = self._adaptive_walk if adaptive else self._fixed_walk
        return Entry(self._suggester, walk, {} if values is None else values)

    def save(self, path: files.FilePath) -> None:
        files.write_bytes(path, to_bytes(self))

    @cached_property
    def _adaptive_walk(self) -> Walk:
        return Walk(self._suggester, rules.to_positions(self._form, self._order), self._adaptation)


def train(records: Records, seed: int = 0, *, model: str | None = None, progress: Progress = silent) -> Assistant:
    """Learn suggestions, and the order that saves most effort, from past records.

    model: "default", "svm" (the paper's classifier), "text-only" or "most-frequent".
    """
    if not isinstance(records, Records):
        raise InputError(f"train needs the result of taskorder.read_records, not a {type(records).__name__}.")
    records = with_model(records, model)
    return from_learned(records.form, learn(records, seed, progress))


def load(path: files.FilePath) -> Assistant:
    """Open a model file that `Assistant.save` or `taskorder train` wrote."""
    return from_bytes(files.read_bytes(path), str(path))


def from_learned(form: Form, learned: Learned) -> Assistant:
    return Assistant(form, learned.model, learned.order, learned.adaptation)


def to_bytes(assistant: Assistant) -> bytes:
    own = {"form": plain.dump(assistant._form), "adaptation": plain.dump(assistant._adaptation)}
    return archive.pack(own | {"order": assistant._order} | assistant._model.to_parts())


def from_bytes(content: bytes, name: str) -> Assistant:
    with archive.unpacked(content, name) as parts:
        form, adaptation = plain.load(Form, parts["form"]), plain.load(Adaptation, parts["adaptation"])
        return Assistant(form, registry.from_parts(parts), parts["order"], adaptation)


def adapted(assistant: Assistant, form: Form, order: Sequence[int]) -> Assistant:
    """The same model for a later state of its form, which may have new names and values, in a given order."""
    return Assistant(form, assistant._model, order, assistant._adaptation)


def suggester_of(assistant: Assistant) -> Suggester:
    return assistant._suggester
