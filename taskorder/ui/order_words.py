"""Methods, metrics and their figures in plain words."""

from taskorder.ordering import methods
from taskorder.scoring.intervals import Estimate
from taskorder.scoring.metrics import Metric

METRICS = {
    Metric.UTILITY: "effort saved",
    Metric.UTILITY_W: "effort saved, where long lists count more",
    Metric.MAP: "how high the right values rank",
    Metric.MICRO_F1: "how well the ticks match",
    Metric.MACRO_F1: "how well the ticks match, rare values alike",
}

METHODS = {methods.lop_name(metric): f"Best pairs for {words}" for metric, words in METRICS.items()} | {
    methods.COND_ENTROPY: "Best pairs by conditional entropy",
    methods.DEC_ENTROPY: "Most varied field first",
    methods.INFORMATION_GAIN: "Most telling field first",
    methods.EXPERT: "The file's order",
    methods.EXACT: "Best of all orders",
    methods.RANDOM: "A random order for each record",
}


def points(share: float, sign: str = "") -> str:
    """
    >>> points(0.0123, "+")
    '+1.2 points'
    """
    return f"{round(100 * share, 1) + 0.0:{sign}.1f} points"


def interval(gain: Estimate) -> str:
    verdict = "The difference is real" if gain.is_clear else "The difference may be chance"
    return f"{verdict}: its 95% interval runs from {100 * gain.low:+.1f} to {100 * gain.high:+.1f} points."
