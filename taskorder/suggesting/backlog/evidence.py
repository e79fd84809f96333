"""What a sample showed of a backlog. A coding run keeps this for good."""

import math
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TypeAlias

from taskorder.forms.form import Form
from taskorder.suggesting.backlog.proposal import Proposals, without


class Part(StrEnum):
    """Answers of "none" are many and easy, so they are counted apart."""

    ALL = "all"
    VALUES = "values"
    NONE = "none"


Filled: TypeAlias = Counter[tuple[int, bool]]
"""How many answers were filled in, by field id and by whether they have a value."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """How the form's answers fared in the sample."""

    field_id: int | None = None
    """None for all fields together."""
    part: Part = Part.ALL
    checked: int = 0
    wrong: int = 0
    lower_bound: float = 0.0

    def count_in(self, filled: Filled) -> int:
        left_out = {Part.ALL: None, Part.VALUES: False, Part.NONE: True}[self.part]
        return sum(
            count
            for (field_id, has_value), count in filled.items()
            if self.field_id in (None, field_id) and has_value is not left_out
        )


@dataclass(frozen=True, kw_only=True)
class Basis:
    """What was fixed before anyone answered."""

    precision: float
    model: str
    drawn: str
    """These two are words for the report."""
    backlog: int
    """Its records, the sampled ones included."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    basis: Basis
    sampled: int
    """The records that people answered."""
    confidence: float | None
    """The lowest that is vouched for. If none is, the findings are those of the first one that was tried."""
    findings: tuple[Finding, ...]
    left_out: tuple[Finding, ...] = ()
    """Of the fields that are left to people, as they were too often wrong or too seldom checked."""

    def finding(self, field_id: int | None = None, part: Part = Part.ALL) -> Finding:
        wanted = (own for own in self.findings if (own.field_id, own.part) == (field_id, part))
        return next(wanted, Finding(field_id=field_id, part=part))

    @cached_property
    def field_ids(self) -> frozenset[int]:
        """The fields that the sample speaks for."""
        return frozenset(finding.field_id for finding in self.findings if finding.field_id is not None)

    def vouched(self, form: Form, proposals: Proposals) -> Proposals:
        """Return those of a record's proposals that may be filled in."""
        lowest = self.confidence or math.inf
        return without(
            form,
            proposals,
            [at for at, own in proposals.items() if own.confidence < lowest or at not in self.field_ids],
        )
