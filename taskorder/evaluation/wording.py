"""Findings in plain words, for the terminal, the page and the downloaded report. None of it quotes users' text."""

from taskorder.evaluation.results import SLIGHT_GAIN, Comparison, EffortReport, Score
from taskorder.forms.settings import ModelName
from taskorder.ordering import methods
from taskorder.scoring.intervals import Estimate
from taskorder.scoring.metrics import Metric

MODELS = {
    ModelName.DEFAULT: "the default model",
    ModelName.SVM: "the paper's SVM",
    ModelName.TEXT_ONLY: "the text-only model",
    ModelName.MOST_FREQUENT: "the most-frequent model",
}
_SPLITS = {"latest": "the {:,} latest records", "random": "{:,} records drawn at random", "given": "{:,} other records"}


def percent(estimate: Estimate) -> str:
    return f"{estimate.value:.1%} ({estimate.low:.1%} to {estimate.high:.1%})"


def points(share: float, sign: str = "") -> str:
    """Write a share in percentage points, and never as minus zero.

    >>> points(0.0123, "+"), points(-0.0001)
    ('+1.2 percentage points', '0.0 percentage points')
    """
    return f"{100 * share:{sign}z.1f} percentage points"


def interval(gain: Estimate) -> str:
    """For a quick trial, which has one model and so gives no verdict."""
    span = f"{100 * gain.low:+z.1f} to {100 * gain.high:+z.1f} points"
    return f"Allowing for chance, that is {span} (a 95% interval). Another training could give another figure."


def mean_and_sd(score: Score) -> str:
    return f"{score.mean:.4f} ± {score.sd:.4f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def headline(report: EffortReport) -> str:
    saving = report.live.utility
    work = "giving answers" if report.typed_fields else "picking values"
    if saving.low > 0:
        return f"Suggestions remove {saving.value:.0%} of the effort of {work}."
    if saving.high < 0:
        return f"Suggestions add {-saving.value:.0%} to the effort of {work}."
    return "Suggestions save no clear effort on these records."


def setting(report: EffortReport) -> str:
    saving = report.live.utility
    order = "the form's order" if report.order_is_given else "an order learned from those"
    said = (
        f"Tested on {_SPLITS[report.split].format(report.tested_on)}, with {MODELS[report.model]} trained on "
        f"{report.trained_on:,} and {order}. Each test record is scored and then learned from, as on every Save. "
        f"Allowing for chance, the saving is {saving.low:.1%} to {saving.high:.1%} (a 95% interval)."
    )
    if report.order_is_given and report.split == "latest":
        return f"{said} Training chooses an order by the latest records too, so its gain may be overstated."
    return said


def sources(report: EffortReport) -> dict[str, Estimate]:
    found = report.sources
    return {
        "The usual values" + ", by date and number" * report.has_dates_or_numbers: found.defaults,
        **({"Reading the text": found.text} if report.has_text else {}),
        **({"The sentence encoder": found.encoder} if report.has_encoder else {}),
        "Earlier answers": found.answers,
        "The order of fields": found.order,
        "Learning from every Save": found.learning,
    }


def order_verdict(report: EffortReport) -> str:
    gain = report.sources.order.value
    whose = "The form's order" if report.order_is_given else "The order"
    if abs(gain) < SLIGHT_GAIN:
        more = "less" if gain < 0 else "more"
        return f"{whose} adds little on this data: it saves {points(abs(gain))} {more} effort than a random one."
    if not report.order_is_clear:
        return f"{whose} makes no clear difference: its {points(gain, '+')} against a random one may be chance."
    if gain < 0:
        return f"{whose} does harm on this data: it saves {points(-gain)} less effort than a random one."
    return f"{whose} matters on this data: it saves {points(gain)} more effort than a random one."


def stops(report: EffortReport) -> str:
    live = report.live
    in_doubt = live.in_doubt
    if in_doubt.passed_right is None:
        return (
            "A person has to look at every field: the form is not sure enough of any answer to fill it in by itself "
            f"and be right {100 * live.precision:g}% of the time."
        )
    return (
        f"If the form fills in the answers that it is sure of, a person looks at {in_doubt.stops:.1f} of a record's "
        f"{live.stops:.1f} fields, and {in_doubt.passed_right:.1%} of the answers filled in for them are right."
    )


def keys(report: EffortReport) -> str:
    live = report.live
    aided = f"{live.keys.value:.1f} key presses with suggestions"
    if live.in_doubt.passed:
        aided = (
            f"{live.in_doubt.keys.value:.1f} key presses that way, {live.keys.value:.1f} if every field is confirmed"
        )
    return (
        f"Someone who never mistypes gives a record's answers in {aided}, and in "
        f"{report.keys.plain.value:.1f} {unaided(report)}. That is a count of keys, not of time."
    )


def unaided(report: EffortReport) -> str:
    """Return how a record is entered without suggestions, in words that end a sentence."""
    if not report.typed_fields:
        return "with plain alphabetical lists"
    if report.typed_fields == len(report.order):
        return "when they are typed in full"
    return "with plain alphabetical lists and the rest typed in full"


def findings(report: EffortReport) -> str:
    return f"{stops(report)} {keys(report)}"


def comparison_verdict(comparison: Comparison) -> str:
    gains = {name: comparison.pair(name, methods.RANDOM) for name in comparison.methods if name != methods.RANDOM}
    better = {
        name: pair.differences[Metric.UTILITY].value
        for name, pair in gains.items()
        if Metric.UTILITY in pair.clear and pair.differences[Metric.UTILITY].value > 0
    }
    if not better:
        return "No order clearly saves more effort than a random one."
    best = max(better, key=better.__getitem__)
    return (
        f"{len(better)} of {len(gains)} methods clearly {'saves' if len(better) == 1 else 'save'} more effort than a "
        f"random order. The best of them, {best}, adds {points(better[best])}."
    )
