"""The public way to train, load and use a model. `AssistantState` does the work."""

import os
from collections.abc import Mapping
from numbers import Real
from threading import Lock

from taskorder.assistant_state import AssistantState
from taskorder.entry import Entry, with_document_read
from taskorder.errors import InputError
from taskorder.forms.answers import Given
from taskorder.forms.records import Records
from taskorder.runtime import files
from taskorder.runtime.progress import Progress, silent
from taskorder.training import learn, with_encoder, with_model

_observing = Lock()


class Assistant:
    """Suggests values, field by field. Get one from `taskorder.train` or `taskorder.load`."""

    def __init__(self, state: AssistantState) -> None:
        self.state = state

    def __repr__(self) -> str:
        return f"<Assistant for {self.state.form.name!r}: {', '.join(self.steps)}>"

    @property
    def order(self) -> list[str]:
        """The names of the lists, in the learned order."""
        return [name for name in self.steps if self.state.form.field(name).is_choice]

    @property
    def steps(self) -> list[str]:
        """The names of the lists and of the typed fields that have suggestions, in the learned order."""
        return self.state.order

    @property
    def notes(self) -> tuple[str, ...]:
        """Why no field has suggestions, or the sentence encoder that was asked for is not in use, if that is so."""
        return self.state.notes

    def start(
        self, values: Mapping[str, Given] | None = None, *, adaptive: bool = False, precision: float | None = None
    ) -> Entry:
        """Begin a record, with any values that are known already. A document is given by its path.

        adaptive: lets the order vary with the record.
        precision: the share of sure steps that must be exactly right, such as 0.95. Without it no step is sure.
        """
        if values is not None and not hasattr(values, "items"):
            raise InputError('Give the known values by field name, as in start({"summary": "Chess engine"}).')
        if precision is not None and not (isinstance(precision, Real) and 0 < precision < 1):
            raise InputError(f"The precision is a share between 0 and 1, such as 0.95. It was {precision!r}.")
        return Entry(self.state.start(self._read(values or {}), adaptive=adaptive, precision=precision))

    def observe(self, values: Mapping[str, Given]) -> None:
        """Learn from a finished record, such as `Entry.values`. Entries that start from now on have learned from it.

        Each answer is taken as checked by a person. A blank or None is not answered, and only `[]` says "none".
        """
        if not hasattr(values, "items"):
            raise InputError("Give the record's answers by field name, as in observe(entry.values).")
        values = self._read(values)
        with _observing:
            self.state = self.state.observed(values)

    def save(self, path: files.FilePath) -> None:
        self.state.save(path)

    def _read(self, values: Mapping[str, Given]) -> dict[str, Given]:
        return {name: with_document_read(self.state.form, name, given) for name, given in values.items()}


def train(
    records: Records,
    seed: int = 0,
    *,
    model: str | None = None,
    encoder: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Assistant:
    """Learn suggestions, and the order that saves most effort, from past records.

    model: "default", "svm" (the paper's classifier), "text-only" or "most-frequent".
    encoder: a sentence encoder's folder, or its name on the Hugging Face hub, from where it is downloaded once.
    """
    if not isinstance(records, Records):
        raise InputError(f"train needs the result of taskorder.read_records, not a {type(records).__name__}.")
    records = with_encoder(with_model(records, model), encoder)
    return Assistant(AssistantState.from_learned(records.form, learn(records, seed, progress)))


def load(path: files.FilePath) -> Assistant:
    """Open a model file that `Assistant.save` or `taskorder train` wrote. Nothing is downloaded."""
    return Assistant(AssistantState.from_bytes(files.read_bytes(path), str(path)))
