"""A report's figures as sentences, for the command and the page. None of them quotes users' text."""

from taskorder.multilabel.experiment.ingredients import Ingredient
from taskorder.multilabel.experiment.report import ExperimentReport
from taskorder.scoring.intervals import Estimate


def gain(estimate: Estimate | None) -> str:
    return f"{estimate.value:+.3f} ({estimate.low:+.3f} to {estimate.high:+.3f})" if estimate else ""


def headline(report: ExperimentReport) -> str:
    plain = report.step(Ingredient.PLAIN).example_f1
    return (
        f"A record's labels can be predicted with a score of {report.example_f1:.3f} out of 1. "
        f"The plain method, which picks each label that is more likely than not, gets {plain:.3f}."
    )


def chosen(report: ExperimentReport) -> str:
    """The chosen method without its technical terms."""
    parameters = report.step(report.chosen).parameters
    learners, views = parameters["learner"], parameters.get("top_k")
    if isinstance(learners, list):
        model = f"averages {len(learners)} kinds of model"
    elif isinstance(views, list):
        model = f"averages {len(views)} models that see different shares of the features"
    else:
        model = "uses one model for each label"
    if parameters.get("decision") == "threshold":
        return f"It {model}, and picks each label that is at least {parameters.get('threshold', 0.5) * 100:g}% likely."
    return f"It {model}, and picks the set of labels whose F1 is expected to be highest."


def setting(report: ExperimentReport) -> str:
    sample = "the latest" if report.in_time_order else "a random"
    return (
        f"Learned {report.labels:,} labels from {report.training_records:,} records with {report.features:,} features. "
        f"The method was chosen on {sample} {report.validation_records:,} of them, and scored on "
        f"{report.test_records:,} other records."
    )


def forecast(report: ExperimentReport) -> str:
    gap, regret, correlation = report.forecast.mean_gap, report.forecast.regret, report.forecast.rank_correlation
    ranked = "" if correlation is None else f", and ranked the steps with a correlation of {correlation:.2f}"
    choice = f"came {regret:.3f} behind the best" if regret >= 0.0005 else "was as good as any"
    return (
        f"Validation scores ran {abs(gap):.3f} {'below' if gap > 0 else 'above'} the test scores on average{ranked}. "
        f"On the test records, its choice {choice}."
    )
