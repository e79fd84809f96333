"""A trained model with its order, and what it has observed since.

`Assistant.observe` changes an assistant in place. A server uses `taught` and `adapted`, which leave it as it is and
return another, so that threads go on reading the old one meanwhile. docs/learning.md says how they fit together.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from threading import Lock

from taskorder.entry import Entry
from taskorder.errors import InputError
from taskorder.forms import edits, flat
from taskorder.forms.answers import Answer, Given, labels_in
from taskorder.forms.form import Form
from taskorder.forms.records import Records
from taskorder.forms.settings import ModelName
from taskorder.models import archive, registry
from taskorder.models.model import Model
from taskorder.models.text import encoder as encoders
from taskorder.ordering import rules
from taskorder.ordering.walk import Adaptation, Walk
from taskorder.runtime import files, plain
from taskorder.runtime.progress import Progress, silent
from taskorder.suggesting import teaching
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.habits import PastAnswers
from taskorder.suggesting.memory import CAPACITY, Observation
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.sureness import NO_CHECKS, Sureness
from taskorder.training import Learned, learn, with_encoder, with_model

_observing = Lock()


@dataclass(frozen=True, eq=False)
class _State:
    """All that an assistant is at one time. It is replaced whole, so a reader never sees half of a change."""

    suggester: Suggester
    order: tuple[int, ...]
    """Field ids."""
    adaptation: Adaptation

    @cached_property
    def positions(self) -> list[int]:
        return list(rules.to_positions(self.suggester.form, self.order))

    @cached_property
    def fixed_walk(self) -> Walk:
        return Walk(self.suggester, self.positions)

    @cached_property
    def adaptive_walk(self) -> Walk:
        return Walk(self.suggester, self.positions, self.adaptation)


class Assistant:
    """Suggests values, field by field. Get one from `taskorder.train` or `taskorder.load`."""

    def __init__(
        self,
        form: Form,
        model: Model,
        order: Sequence[int],
        adaptation: Adaptation | None = None,
        experience: Experience | None = None,
    ) -> None:
        self._state = _State(Suggester(form, model, experience), tuple(order), adaptation or Adaptation())

    def __repr__(self) -> str:
        return f"<Assistant for {self._state.suggester.form.name!r}: {', '.join(self.order)}>"

    @property
    def order(self) -> list[str]:
        """The choice fields' names, in the learned order."""
        return [self._state.suggester.form.fields[field_id].name for field_id in self._state.order]

    @property
    def notes(self) -> tuple[str, ...]:
        """Why the sentence encoder that was asked for is not in use, if it is not."""
        suggester = self._state.suggester
        problem = _encoder_problem(suggester.form, suggester.model)
        return (f"Suggestions go by spelling alone. {problem}",) if problem else ()

    def start(
        self, values: Mapping[str, Given] | None = None, *, adaptive: bool = False, precision: float | None = None
    ) -> Entry:
        """Begin a record, with any values that are known already.

        adaptive: lets the order vary with the record.
        precision: the share of sure steps that must be exactly right, such as 0.95. Without it no step is sure.
        """
        if values is not None and not hasattr(values, "items"):
            raise InputError('Give the known values by field name, as in start({"summary": "Chess engine"}).')
        if precision is not None and not (isinstance(precision, Real) and 0 < precision < 1):
            raise InputError(f"The precision is a share between 0 and 1, such as 0.95. It was {precision!r}.")
        state = self._state
        walk = state.adaptive_walk if adaptive else state.fixed_walk
        return Entry(state.suggester, walk, {} if values is None else values, precision)

    def observe(self, values: Mapping[str, Given]) -> None:
        """Learn from a finished record, such as `Entry.values`. Entries that start from now on have learned from it.

        Each answer is taken as checked by a person. A blank or None is not answered, and only `[]` says "none".
        """
        if not hasattr(values, "items"):
            raise InputError("Give the record's answers by field name, as in observe(entry.values).")
        with _observing:
            state = self._state
            before = state.suggester
            form, cells = _as_row(before.form, values)
            lessons = before.experience.lessons
            key = lessons[-1].observation.key + 1 if lessons else 0
            lesson = teaching.checked_lesson(before, state.positions, Observation(key, cells))
            experience = before.experience.with_lessons([lesson])
            after = before.knowing(experience) if form is before.form else Suggester(form, before.model, experience)
            self._state = replace(state, suggester=after)

    def save(self, path: files.FilePath) -> None:
        files.write_bytes(path, to_bytes(self), private=True)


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
    return from_learned(records.form, learn(records, seed, progress))


def load(path: files.FilePath) -> Assistant:
    """Open a model file that `Assistant.save` or `taskorder train` wrote. Nothing is downloaded."""
    return from_bytes(files.read_bytes(path), str(path))


def from_learned(form: Form, learned: Learned) -> Assistant:
    return Assistant(form, learned.model, learned.order, learned.adaptation, learned.experience)


def to_bytes(assistant: Assistant) -> bytes:
    state = assistant._state
    experience = state.suggester.experience
    own = {
        "form": flat.dump(state.suggester.form),
        "adaptation": plain.dump(state.adaptation),
        "order": state.order,
        "checks": experience.held_out,
        "observed": [plain.dump(lesson.observation) for lesson in experience.lessons],
    }
    past = archive.nested("past", experience.past.to_parts()) if experience.past else {}
    return archive.pack(own | past | state.suggester.model.to_parts())


def from_bytes(content: bytes, name: str) -> Assistant:
    with archive.unpacked(content, name) as parts:
        past = archive.within("past", parts)  # format 1 has no experience
        experience = Experience(parts.get("checks", NO_CHECKS), PastAnswers.from_parts(past) if past else None)
        form = flat.load(Form, parts["form"])
        adaptation = plain.load(Adaptation, parts["adaptation"])
        assistant = Assistant(form, registry.from_parts(parts), parts["order"], adaptation, experience)
        return taught(assistant, [plain.load(Observation, each) for each in parts.get("observed", ())])


def taught(assistant: Assistant, observations: Iterable[Observation]) -> Assistant:
    """The assistant after it has also observed these records. The one that is given stays as it is.

    The result depends only on the last observation of each key, and not on their order or on how they were split
    among calls. The assistant's form must have every field and value that they use: call `adapted` first.
    """
    state = assistant._state
    suggester = state.suggester
    by_key = {each.key: each for each in observations}
    latest = [by_key[key] for key in sorted(by_key)[-CAPACITY:]]
    if not latest:
        return _in_state(state)
    experience = suggester.experience.with_lessons(teaching.lessons_of(suggester, state.positions, latest))
    return _in_state(replace(state, suggester=suggester.knowing(experience)))


def adapted(assistant: Assistant, form: Form, order: Sequence[int]) -> Assistant:
    """The same model and observations for a later state of the form, in a given order.

    New values and names cost nothing. After any other change the observations are read again, so that the result is
    the same as if they had come after it.
    """
    state = assistant._state
    model = state.suggester.model
    experience = state.suggester.experience
    if tuple(order) == state.order and _structure(form) == _structure(state.suggester.form):
        return Assistant(form, model, order, state.adaptation, experience)
    untaught = Assistant(form, model, order, state.adaptation, replace(experience, lessons=()))
    return taught(untaught, [lesson.observation for lesson in experience.lessons])


def reordered(assistant: Assistant, order: Sequence[int]) -> Assistant:
    """The same assistant, but for asking in another order. Fields that the order lacks come last."""
    state = assistant._state
    complete = tuple(dict.fromkeys([*order, *state.order]))
    return assistant if complete == state.order else _in_state(replace(state, order=complete))


def suggester_of(assistant: Assistant) -> Suggester:
    return assistant._state.suggester


def sureness_of(assistant: Assistant) -> Sureness:
    """For the bar at a precision, what it measures on each field, and the curve of precision against passing."""
    return assistant._state.suggester.experience.sureness


def _in_state(state: _State) -> Assistant:
    assistant = Assistant.__new__(Assistant)
    assistant._state = state
    return assistant


def _structure(form: Form) -> list[object]:
    """All that the model's expectations of a record depend on."""
    return [
        (
            field.kind,
            field.asked_last,
            field.calendar.date_format,
            field is form.date_field,
            field.presence,
            field.choices.withheld,
            field.choices.merged,
            field.choices.parent,
            field.choices.under,
            field.logic.condition,
        )
        for field in form.fields
    ]


def _as_row(form: Form, values: Mapping[str, Given]) -> tuple[Form, tuple[Answer, ...]]:
    """Return the form with any new values on its lists, and the record's answers in it."""
    row: list[Answer] = [None] * len(form.fields)
    for name, given in values.items():
        field = form.field(name)
        answer = None if isinstance(given, str) and not given.strip() else field.parse(given)
        if new := labels_in(answer):
            field = edits.with_values(field, new)
            form = form.with_field(field)
        row[field.id] = field.current(answer)
    return form, tuple(row)


def _encoder_problem(form: Form, model: Model) -> str | None:
    if model.meaning:
        helps = model.meaning.weight > 0
        return model.meaning.reader.problem() if helps else "The encoder did not help on the held-out records."
    if not form.settings.encoder:
        return None
    if form.settings.model is not ModelName.DEFAULT:
        return "Only the default model uses an encoder."
    if not form.evidence_fields:
        return "This form has no text for an encoder to read."
    return encoders.problem_with(form.settings.encoder) or "This model was trained without the encoder. Train it again."
