"""From a backlog's proposals, and people's answers to a sample of it, to the evidence for a run."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from taskorder.forms.answers import Answer
from taskorder.forms.field import Field
from taskorder.forms.form import Form
from taskorder.runtime.arrays import Bools
from taskorder.suggesting import vouching
from taskorder.suggesting.backlog.evidence import Basis, Evidence, Finding, Part
from taskorder.suggesting.backlog.proposal import Proposals
from taskorder.suggesting.suggester import Suggester
from taskorder.suggesting.typed_steps import means_the_same
from taskorder.suggesting.vouching import Bar, Checks

LOOK_EVERY = 50
LARGEST_SAMPLE = 1_000
RISK_AT_A_LOOK = 0.018
"""Pocock's constant level: over all the looks that the two above allow, the risks stay under `vouching.RISK`."""
_IMAGINED_SAMPLES = 15


@dataclass(frozen=True)
class Proposed(Checks):
    """The likely proposals for some records. Until people have answered, none counts as wrong."""

    has_value: Bools

    @classmethod
    def of(cls, proposals: Sequence[Proposals]) -> "Proposed":
        rows = [
            (record, field_id, proposal.confidence, bool(proposal.answer))
            for record, own in enumerate(proposals)
            for field_id, proposal in own.items()
        ]
        records, field_ids, confidences, has_value = np.array(rows, float).reshape(-1, 4).T
        unjudged, weights = np.zeros(len(rows), bool), np.ones(len(rows))
        return cls(records.astype(int), field_ids.astype(int), confidences, unjudged, weights, has_value > 0)

    def vouched_by(self, evidence: Evidence) -> "Proposed":
        return self.only(np.isin(self.field_ids, list(evidence.field_ids))).clearing(
            Bar(evidence.confidence or math.inf)
        )


def checked(suggester: Suggester, proposals: Sequence[Proposals], answers: Iterable[Mapping[int, Answer]]) -> Proposed:
    """Hold each record's proposals against people's answers. A field that they skipped counts against the form."""
    fields = suggester.form.fields
    wrong = [
        not is_same(suggester, fields[field_id], proposal.answer, given.get(field_id))
        for own, given in zip(proposals, answers, strict=True)
        for field_id, proposal in own.items()
    ]
    return replace(Proposed.of(proposals), wrong=np.array(wrong, bool))


def is_same(suggester: Suggester, field: Field, first: Answer, second: Answer) -> bool:
    if isinstance(first, str) and isinstance(second, str):
        return means_the_same(suggester, field, first, second)
    return field.same(first, second)


def ladder(backlog: Proposed, basis: Basis) -> list[float]:
    """An answer in every third record gives a usual sample a few more checks than the 45 that 95% takes."""
    return vouching.ladder(backlog.confidences, basis.backlog // 3, basis.precision)


def judge(form: Form, basis: Basis, rungs: Sequence[float], sample: Proposed, sampled: int, risk: float) -> Evidence:
    bar = vouching.vouched_bar(sample, rungs, basis.precision, risk)
    tried = sample.clearing(Bar(min(bar.confidence, max(rungs, default=math.inf))))
    counts = np.bincount(tried.field_ids, minlength=len(form.fields))
    worse = [field_id for field_id in bar.left_out if counts[field_id] >= vouching.FEWEST_IN_FIELD]
    left_out = sorted(
        field_id for field_id in form.dependencies.resting_on(worse).union(bar.left_out) if counts[field_id]
    )
    kept = tried.only(~np.isin(tried.field_ids, left_out))

    def finding(among: Proposed, field_id: int | None, part: Part) -> Finding:
        own = among if field_id is None else among.only(among.field_ids == field_id)
        own = own if part is Part.ALL else own.only(own.has_value == (part is Part.VALUES))
        bound = vouching.lower_bound(own, risk)
        return Finding(field_id=field_id, part=part, checked=len(own), wrong=int(own.wrong.sum()), lower_bound=bound)

    field_ids = [None, *np.unique(kept.field_ids).tolist()]
    findings = tuple(finding(kept, field_id, part) for field_id in field_ids for part in Part)
    holds = bar.confidence < math.inf and findings[0].lower_bound >= basis.precision
    return Evidence(
        basis=basis,
        sampled=sampled,
        confidence=bar.confidence if holds else None,
        findings=findings,
        left_out=tuple(finding(tried, field_id, Part.ALL) for field_id in left_out),
    )


def forecast(
    sample: Proposed, rest: Proposed, records: int, more: int, rungs: Sequence[float], precision: float
) -> int:
    """Estimate how many answers to the rest, which has so many records, the sample will vouch for with `more`.

    Its further records are imagined: they err as their confidences say, by the factor that it has shown so far.
    """
    if not len(rest):
        return 0
    _, numbers = np.unique(rest.records, return_inverse=True)
    factor = (sample.wrong.sum() + 1) / ((1 - sample.confidences).sum() + 1)
    rng = np.random.default_rng(0)
    counts = []
    for _ in range(_IMAGINED_SAMPLES):
        is_drawn = np.isin(numbers, rng.permutation(records)[:more])
        drawn = rest.only(is_drawn)
        own_records = np.unique(drawn.records, return_inverse=True)[1] + sample.records.max(initial=0) + 1
        drawn = replace(drawn, records=own_records, wrong=rng.random(len(drawn)) < factor * (1 - drawn.confidences))
        larger = Proposed(*map(np.concatenate, zip(vars(sample).values(), vars(drawn).values(), strict=True)))
        bar = vouching.vouched_bar(larger, rungs, precision, RISK_AT_A_LOOK)
        counts.append(len(rest.clearing(bar)))
    return int(np.median(counts))
