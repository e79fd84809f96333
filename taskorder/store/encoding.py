"""A record's content as columns of JSON, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

from taskorder.changes.content import Arrival, Content, Origin, Pending, Stamp, TestedStep, Turn
from taskorder.forms.answers import Answer

_NOTHING_PENDING = Pending()
# Calling an enum takes ten times as long as these.
_ARRIVALS = {arrival.value: arrival for arrival in Arrival}
_ORIGINS = {origin.value: origin for origin in Origin}


def as_answer(stored: Any) -> Answer:
    return tuple(stored) if isinstance(stored, list) else stored


def as_answers(stored: Mapping[str, Any]) -> dict[int, Answer]:
    """JSON has only texts for keys."""
    return {int(field_id): as_answer(answer) for field_id, answer in stored.items()}


def as_stamps(stored: Mapping[str, Any] | None) -> dict[int, Stamp]:
    return {int(field_id): Stamp(_ORIGINS[stamp[0]], stamp[1]) for field_id, stamp in stored.items()} if stored else {}


def as_tested_steps(stored: Sequence[Any] | None) -> tuple[TestedStep, ...]:
    return tuple(TestedStep(*step) for step in stored) if stored else ()


def as_content(
    answers: Any, arrival: str, stamps: Any, deleted: bool, tested_steps: Any, pending: Any = None
) -> Content:
    return Content(
        answers=tuple([tuple(answer) if isinstance(answer, list) else answer for answer in answers]),
        arrival=_ARRIVALS[arrival],
        stamps=as_stamps(stamps),
        deleted=deleted,
        tested_steps=as_tested_steps(tested_steps),
        pending=_as_pending(pending) if pending else Pending(),
    )


def version_columns(content: Content) -> dict[str, Any]:
    return {
        "answers": content.answers,
        "arrival": str(content.arrival),
        "stamps": content.stamps or None,
        "deleted": content.deleted,
        "tested_steps": content.tested_steps or None,
    }


def pending_columns(pending: Pending) -> dict[str, Any]:
    """Whatever has its default is left out."""
    if pending == _NOTHING_PENDING:
        return {"pending": None, "has_conflicts": False}
    parts = ((name, getattr(pending, name)) for name in Pending.__annotations__)
    stated = {name: part for name, part in parts if part != getattr(_NOTHING_PENDING, name)}
    plain = {name: sorted(part) if isinstance(part, frozenset) else part for name, part in stated.items()}
    return {"pending": plain, "has_conflicts": bool(pending.conflicts)}


def _as_pending(stored: Mapping[str, Any]) -> Pending:
    return Pending(
        outside=as_answers(stored.get("outside", {})),
        conflicts=frozenset(stored.get("conflicts", ())),
        turn=Turn(stored.get("turn", Turn.NEVER_QUEUED)),
        coded=as_answers(stored.get("coded", {})),
        turned_down=frozenset(stored.get("turned_down", ())),
        is_withdrawn=stored.get("is_withdrawn", False),
    )
