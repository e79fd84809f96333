"""What a sample vouches for, and what a run did with that, in plain words."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from scipy.special import bdtrc

from taskorder.errors import counted
from taskorder.forms.form import Form
from taskorder.suggesting.backlog.evidence import Evidence, Filled, Finding, Part
from taskorder.suggesting.vouching import FEWEST_IN_FIELD

COLUMNS = ("Field", "Answers", "Filled", "Checked", "Wrong", "Right, at least")
_PARTS = {Part.ALL: "all", Part.VALUES: "real values", Part.NONE: "“none”"}
_WIDTH = 100
_BY_CHANCE = 0.01
_METHOD = (
    "People answered records that were drawn at random, and saw no suggestion. The form's own answers had been fixed "
    "before that. A run fills in only those that the form is sure enough of, and the sample shows how sure that must "
    "be. The promise is for all the answers together. The last column is the share that is right at the least, with "
    "90% confidence. For a single field it rests on fewer checks, so it is lower. The method is Learn then Test."
)


def percent(share: float) -> str:
    """It is rounded down, so that a bound is never overstated."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


def verdict(form: Form, evidence: Evidence) -> str:
    """Say whether the sample vouches for anything, and why."""
    found = evidence.finding()
    precision = f"{100 * evidence.basis.precision:g}%"
    tally = (
        f"In the {counted(evidence.sampled, 'sampled record')}, {found.wrong:,} of the form's "
        f"{found.checked:,} surest answers {'was' if found.wrong == 1 else 'were'} wrong."
    )
    if evidence.confidence is not None:
        words = f"{tally} So with 90% confidence, at least {precision} of such answers are right in this backlog."
    elif not found.checked:
        words = f"Nothing can be filled in at {precision}: the form has no answer left that it is sure enough of."
    elif _is_plainly_short(found.wrong, found.checked, evidence):
        right = percent(1 - found.wrong / found.checked)
        words = f"{tally} That is {right} right, and not {precision}, so nothing can be filled in."
    else:
        words = f"{tally} That does not show that {precision} are right, so nothing can be filled in on this much."
    reasons = defaultdict(list)
    for own in evidence.left_out if evidence.confidence is not None or has_fallen_short(evidence) else ():
        reasons[_reason(own, evidence)].append(
            f"“{form.fields[own.field_id or 0].title}” ({own.wrong:,} of {own.checked:,} wrong)"
        )
    return " ".join([words, *(f"Left to people, {reason}: {', '.join(names)}." for reason, names in reasons.items())])


def _reason(left_out: Finding, evidence: Evidence) -> str:
    if left_out.checked < FEWEST_IN_FIELD:
        return "as too few were checked"
    is_worse = left_out.wrong > (1 - evidence.basis.precision) * left_out.checked
    return "as too many were wrong" if is_worse else "with the field that they depend on"


def has_fallen_short(evidence: Evidence) -> bool:
    """Tell whether the form is too often wrong, so that it must learn before any sample can vouch for it."""
    findings = (evidence.finding(), *evidence.left_out)
    return _is_plainly_short(sum(own.wrong for own in findings), sum(own.checked for own in findings), evidence)


def _is_plainly_short(wrong: int, checked: int, evidence: Evidence) -> bool:
    return wrong > 0 and bool(bdtrc(wrong - 1, checked, 1 - evidence.basis.precision) < _BY_CHANCE)


def rows(form: Form, evidence: Evidence, filled: Filled) -> list[tuple[str, str, int, int, int, str]]:
    """Return the table under `COLUMNS`."""

    def row(title: str, answers: str, finding: Finding, count: int) -> tuple[str, str, int, int, int, str]:
        bound = percent(finding.lower_bound) if finding.checked else ""
        return title, answers, count, finding.checked, finding.wrong, bound

    titles: dict[int | None, str] = {None: "All fields"} | {field.id: field.title for field in form.fields}
    parts = [Part.VALUES, Part.NONE]
    findings = [evidence.finding(), *(evidence.finding(field_id, part) for field_id in titles for part in parts)]
    counts = ((finding, finding.count_in(filled)) for finding in findings)
    return [
        *(row(titles[own.field_id], _PARTS[own.part], own, count) for own, count in counts if count or own.checked),
        *(row(titles[finding.field_id], "left to people", finding, 0) for finding in evidence.left_out),
    ]


def as_text(form: Form, evidence: Evidence, filled: Filled, afterwards: Sequence[str] = ()) -> list[str]:
    """Return the report's lines. `afterwards` has paragraphs on the run itself, and on what has happened since."""
    basis = evidence.basis
    paragraphs = [
        f"Filled in {counted(filled.total(), 'answer')} of “{form.name}”. {verdict(form, evidence)}",
        *afterwards,
        f"Model: {basis.model}.",
        f"Sample: {evidence.sampled:,} of the backlog's {counted(basis.backlog, 'record')}, {basis.drawn}.",
    ]
    if evidence.confidence is not None:
        paragraphs.append(
            f"The form gave each answer that it filled in a chance of at least {percent(evidence.confidence)}."
        )
    cells = [COLUMNS, *([str(cell) for cell in row] for row in rows(form, evidence, filled))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    table = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    opening = [line for paragraph in paragraphs for line in (*textwrap.wrap(paragraph, _WIDTH), "")]
    return [*opening, *table, "", *textwrap.wrap(_METHOD, _WIDTH)]


def as_json(form: Form, evidence: Evidence, filled: Filled) -> dict[str, Any]:
    def figures(finding: Finding, count: int) -> dict[str, Any]:
        return {"filled": count, "checked": finding.checked, "wrong": finding.wrong, "lower_bound": finding.lower_bound}

    def in_parts(field_id: int | None) -> dict[str, Any]:
        parts = {str(part): figures(own := evidence.finding(field_id, part), own.count_in(filled)) for part in Part}
        return parts.pop(Part.ALL) | parts

    return in_parts(None) | {
        "precision": evidence.basis.precision,
        "model": evidence.basis.model,
        "sampled": evidence.sampled,
        "threshold": evidence.confidence,
        "verdict": verdict(form, evidence),
        "fields": {field.name: in_parts(field.id) for field in form.step_fields},
        "left_to_people": {
            form.fields[own.field_id].name: figures(own, 0) for own in evidence.left_out if own.field_id is not None
        },
    }
