"""Commands that measure what suggestions and orders are worth on a table."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from taskorder.cli import options, sources, terminal
from taskorder.errors import InputError, quoted
from taskorder.runtime import files
from taskorder.tables.options import ReadOptions

if TYPE_CHECKING:
    from taskorder.evaluation.results import Comparison, EffortReport, Live
    from taskorder.forms.form import Form
    from taskorder.forms.records import Records


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--test", type=options.PATH, metavar="FILE", help="Records to test on [default: a quarter of FILE].")
@options.model
@options.encoder
@options.seed
@sources.settings
@options.reading
@options.json_flag
def evaluate(
    file: Path,
    test: Path | None,
    model: str | None,
    encoder: str | None,
    seed: int,
    settings: Path | None,
    read_options: ReadOptions,
    as_json: bool,
) -> None:
    """Measure the effort that suggestions save on records like those in FILE."""
    from taskorder.evaluation import effort
    from taskorder.training import with_encoder, with_model

    records = with_encoder(with_model(sources.read(file, read_options, settings), model), encoder)
    held_out = _read_test(test, records.form, read_options, settings) if test else None
    with terminal.progress_bar() as progress:
        report = effort.evaluate(records, held_out, seed, progress)
    for warning in report.warnings:
        terminal.tell(f"Warning: {warning}")
    order = [records.form.fields[field_id].name for field_id in report.order]
    (_report_as_json if as_json else _report_as_text)(report, order)


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--expert", callback=options.comma_list, metavar="A,B", help="The Expert row's order [default: FILE's].")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@options.model
@options.seed
@sources.settings
@options.reading
@options.json_flag
def compare(
    file: Path,
    expert: tuple[str, ...] | None,
    scheduler: str | None,
    model: str | None,
    seed: int,
    settings: Path | None,
    read_options: ReadOptions,
    as_json: bool,
) -> None:
    """Compare every way to order the fields of FILE, as the paper does."""
    from taskorder.evaluation import comparison, parallel
    from taskorder.training import with_model

    records = with_model(sources.read(file, read_options, settings), model)
    with parallel.workers(scheduler), terminal.progress_bar() as progress:
        found = comparison.compare(records, seed, expert or (), progress)
    terminal.note(found.notes)
    (_comparison_as_json if as_json else _comparison_as_text)(found)


def _read_test(path: Path, form: "Form", read_options: ReadOptions, settings: Path | None) -> "Records":
    from taskorder.tables import matching
    from taskorder.tables.documents import with_documents_read

    chosen = sources.read_settings(settings)
    read_options = chosen.read_options(read_options) if chosen else read_options
    read = matching.read_for(form, files.read_bytes(path), path.name, read_options, blanks_are_open=False)
    names = [field.name for field in form.choice_fields]
    if names and {field.name for field in read.form.choice_fields}.isdisjoint(names):
        raise InputError(f"{path.name} has none of the list fields {quoted(names)}. Test on a file with those columns.")
    records = matching.fitted(with_documents_read(read, path.parent), form)
    terminal.note(f"{path.name}: {note}" for note in records.notes)
    return records


def _report_as_json(report: "EffortReport", order: list[str]) -> None:
    terminal.print_json(
        {metric.key: estimate.value for metric, estimate in report.metrics.items()}
        | {
            "order": order,
            "intervals": {metric.key: [each.low, each.high] for metric, each in report.metrics.items()},
            "sources": asdict(report.sources),
            "keys": {"aided": asdict(report.keys.aided), "plain": asdict(report.keys.plain)},
            "live": _live_as_json(report.live),
            "warnings": report.warnings,
        }
    )


def _live_as_json(live: "Live") -> dict[str, object]:
    return {
        "utility": live.utility.value,
        "interval": [live.utility.low, live.utility.high],
        "precision": live.precision,
        "passed": live.passed,
        "passed_right": live.passed_right,
        "stops": live.stops,
        "keys": asdict(live.keys),
        "in_doubt": asdict(live.in_doubt),
    }


def _report_as_text(report: "EffortReport", order: list[str]) -> None:
    from taskorder.evaluation import wording

    for line in (wording.headline(report), wording.setting(report), ""):
        terminal.say(line)
    gains = wording.sources(report).items()
    terminal.print_table(["Source", "Effort saved (95% interval)"], ([name, wording.percent(at)] for name, at in gains))
    for line in ("", wording.stops(report), wording.keys(report), wording.order_verdict(report), ""):
        terminal.say(line)
    terminal.print_table(
        ["Metric, as trained", "Score", "95% interval"],
        ([name, f"{at.value:.4f}", f"{at.low:.4f} to {at.high:.4f}"] for name, at in report.metrics.items()),
    )
    terminal.say()
    terminal.say(f"Order: {', '.join(order)}")


def _comparison_as_json(found: "Comparison") -> None:
    methods = {name: {metric.key: asdict(at) for metric, at in row.items()} for name, row in found.methods.items()}
    pairs = [
        {
            "methods": [pair.first, pair.second],
            "sign_test": {"wins": pair.wins, "losses": pair.losses, "p": pair.p_value},
            "differences": {
                metric.key: asdict(gap) | {"clear": metric in pair.clear} for metric, gap in pair.differences.items()
            },
        }
        for pair in found.pairs
    ]
    terminal.print_json({"methods": methods, "pairs": pairs})


def _comparison_as_text(found: "Comparison") -> None:
    from taskorder.evaluation import wording
    from taskorder.ordering.methods import RANDOM
    from taskorder.scoring.metrics import Metric

    def scores(name: str) -> list[str]:
        row = found.methods[name]
        return [name, *(wording.mean_and_sd(row[metric]) + "*" * (name in found.best(metric)) for metric in Metric)]

    def against_random(name: str) -> list[str]:
        pair = found.pair(name, RANDOM)
        gap, clear = pair.differences[Metric.UTILITY], "yes" if Metric.UTILITY in pair.clear else "no"
        return [name, f"{gap.value:+.4f}", f"{gap.low:+.4f} to {gap.high:+.4f}", clear, wording.p_value(pair.p_value)]

    terminal.print_table(["Method", *Metric], map(scores, found.methods))
    terminal.say("Mean ± standard deviation over six rounds. * marks the best of each column.")
    terminal.say()
    terminal.print_table(
        ["Against Random", "UTILITY", "95% interval", "Clear", "Sign test p"],
        (against_random(name) for name in found.methods if name != RANDOM),
    )
    terminal.say()
    terminal.say(f"{wording.comparison_verdict(found)} --json tests every pair.")
