"""A trained model with its order, and what it has observed since. docs/methods.md says how they fit together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from taskorder.entry import EntryState
from taskorder.forms import edits, flat
from taskorder.forms.answers import Answer, Given, labels_in
from taskorder.forms.form import Form
from taskorder.forms.settings import ModelName
from taskorder.models import archive, registry
from taskorder.models.model import Model
from taskorder.models.text import encoder as encoders
from taskorder.models.typed.ranker import Rankers
from taskorder.ordering import rules
from taskorder.ordering.walk import Adaptation, Walk
from taskorder.runtime import files, plain
from taskorder.suggesting import teaching
from taskorder.suggesting.experience import Experience
from taskorder.suggesting.habits import PastAnswers
from taskorder.suggesting.memory import CAPACITY, Observation, StepOutcome
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.sureness import NO_CHECKS, Sureness
from taskorder.suggesting.typed_steps import means_the_same, offer_for
from taskorder.training import NOTHING_TO_SUGGEST, Learned


@dataclass(frozen=True, eq=False)
class AssistantState:
    """All that an assistant is at one time. A change returns another state, so threads can go on reading this one."""

    suggester: Suggester
    field_ids: tuple[int, ...]
    """The form's steps, in the order in which they are asked."""
    adaptation: Adaptation

    @classmethod
    def of(
        cls,
        form: Form,
        model: Model,
        order: Sequence[int],
        adaptation: Adaptation | None = None,
        experience: Experience | None = None,
    ) -> Self:
        return cls(Suggester(form, model, experience), tuple(order), adaptation or Adaptation())

    @classmethod
    def from_learned(cls, form: Form, learned: Learned) -> Self:
        return cls.of(learned.with_steps(form), learned.model, learned.order, learned.adaptation, learned.experience)

    @classmethod
    def from_bytes(cls, content: bytes, name: str) -> Self:
        with archive.unpacked(content, name) as parts:
            past = archive.within("past", parts)  # format 1 has no experience
            experience = Experience(
                parts.get("checks", NO_CHECKS),
                PastAnswers.from_parts(past) if past else None,
                rankers=plain.load(Rankers, parts.get("rankers", {})),
            )
            form = flat.load(Form, parts["form"])
            adaptation = plain.load(Adaptation, parts["adaptation"])
            trained = cls.of(form, registry.from_parts(parts), parts["order"], adaptation, experience)
            return trained.taught(plain.load(Observation, stored) for stored in parts.get("observed", ()))

    def to_bytes(self) -> bytes:
        experience = self.suggester.experience
        own = {
            "form": flat.dump(self.form),
            "adaptation": plain.dump(self.adaptation),
            "order": self.field_ids,
            "checks": experience.held_out,
            "rankers": plain.dump(experience.rankers),
            "observed": [plain.dump(lesson.observation) for lesson in experience.lessons],
        }
        past = archive.nested("past", experience.past.to_parts()) if experience.past else {}
        return archive.pack(own | past | self.model.to_parts())

    def save(self, path: files.FilePath) -> None:
        files.write_bytes(path, self.to_bytes(), private=True)

    @property
    def form(self) -> Form:
        return self.suggester.form

    @property
    def model(self) -> Model:
        return self.suggester.model

    @property
    def sureness(self) -> Sureness:
        return self.suggester.experience.sureness

    @property
    def order(self) -> list[str]:
        return [self.form.fields[field_id].name for field_id in self.as_walked]

    @cached_property
    def as_walked(self) -> list[int]:
        """The same steps as `field_ids`, once conditions and sections have put typed ones in among the lists."""
        steps = rules.to_ids(self.form, self._positions)
        sequence = self._fixed_walk.sequence
        walked = (field_id for field_id in sequence if field_id in steps)
        return [next(walked) if field_id in sequence else field_id for field_id in steps]

    @property
    def notes(self) -> tuple[str, ...]:
        if not self._fixed_walk.steps:
            return (NOTHING_TO_SUGGEST,)
        problem = _encoder_problem(self.form, self.model)
        return (f"Suggestions go by spelling alone. {problem}",) if problem else ()

    def start(
        self, values: Mapping[str, Given] | None = None, *, adaptive: bool = False, precision: float | None = None
    ) -> EntryState:
        walk = self._adaptive_walk if adaptive else self._fixed_walk
        return EntryState(self.suggester, walk, {} if values is None else values, precision)

    def observed(self, values: Mapping[str, Given]) -> Self:
        """Return the state after one more finished record, whose new values join the lists."""
        form, cells = _as_row(self.form, values)
        lessons = self.suggester.experience.lessons
        key = lessons[-1].observation.key + 1 if lessons else 0
        observation = Observation(key, cells, checks=self._typed_checks(cells))
        lesson = teaching.checked_lesson(self.suggester, self._lists, observation)
        experience = self.suggester.experience.with_lessons([lesson])
        after = self.suggester.knowing(experience) if form is self.form else Suggester(form, self.model, experience)
        return replace(self, suggester=after)

    def taught(self, observations: Iterable[Observation]) -> Self:
        """Return the state after these stored records too.

        The result depends only on the last observation of each key, and not on their order or on how they were split
        among calls. The form must have every field and value that they use: call `adapted` first.
        """
        by_key = {observation.key: observation for observation in observations}
        latest = [by_key[key] for key in sorted(by_key)[-CAPACITY:]]
        if not latest:
            return self
        lessons = teaching.lessons_of(self.suggester, self._lists, latest)
        return replace(self, suggester=self.suggester.knowing(self.suggester.experience.with_lessons(lessons)))

    def adapted(self, form: Form, order: Sequence[int]) -> Self:
        """Return the same model and observations for a later state of the form, in a given order.

        New values and names cost nothing. After any other change the observations are read again, so that the result
        is the same as if they had come after it.
        """
        experience = self.suggester.experience
        if tuple(order) == self.field_ids and _structure(form) == _structure(self.form):
            return self.of(form, self.model, order, self.adaptation, experience)
        untaught = self.of(form, self.model, order, self.adaptation, replace(experience, lessons=()))
        return untaught.taught(lesson.observation for lesson in experience.lessons)

    def reordered(self, order: Sequence[int]) -> Self:
        """Return the same state, but for asking in another order. Fields that the order lacks come last."""
        complete = tuple(dict.fromkeys([*order, *self.field_ids]))
        return self if complete == self.field_ids else replace(self, field_ids=complete)

    def _typed_checks(self, cells: Sequence[Answer]) -> tuple[StepOutcome, ...]:
        """Return how each typed answer compares with what was offered, given the answers before it."""
        walk = self._fixed_walk
        checks = []
        for field in (self.form.fields[field_id] for field_id in walk.suggested):
            if isinstance(answer := cells[field.id], str):
                later = walk.sequence[walk.sequence.index(field.id) :]
                known = {at: cell for at, cell in enumerate(cells) if at not in later}
                offer = offer_for(self.suggester, field, known, most=1)
                is_right = means_the_same(self.suggester, field, offer.preselected, answer)
                checks.append(StepOutcome(field.id, offer.confidence, is_right))
        return tuple(checks)

    @cached_property
    def _positions(self) -> list[int]:
        return rules.to_positions(self.form, rules.completed(self.form, self.field_ids))

    @cached_property
    def _lists(self) -> list[int]:
        return [position for position in self._positions if position < len(self.form.choice_fields)]

    @cached_property
    def _fixed_walk(self) -> Walk:
        return Walk(self.suggester, self._positions)

    @cached_property
    def _adaptive_walk(self) -> Walk:
        return Walk(self.suggester, self._positions, self.adaptation)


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
    if not form.choice_fields:
        return "An encoder helps only with fields that are picked from a list."
    if not form.evidence_fields:
        return "This form has no text for an encoder to read."
    return encoders.problem_with(form.settings.encoder) or "This model was trained without the encoder. Train it again."
