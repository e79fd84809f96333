import json
from itertools import combinations

import numpy as np
import pytest

from taskorder import TaskorderError
from taskorder.evaluation import comparison, parallel, rounds, significance, wording
from taskorder.evaluation.comparison import compare
from taskorder.models.layout import Layout
from taskorder.scoring.metrics import Metric
from taskorder.training import with_model

PAPER = ["LOP-MicroF1", "LOP-MacroF1", "LOP-MAP", "LOP-UTILITY", "LOP-UTILITY-W", "LOP-CondEntropy"]
BASELINES = ["DecEntropy", "Expert", "Random"]
OURS = ["GreedyInfoGain", "LOP-UTILITY-Paired", "Exact-UTILITY", "Adaptive"]


def test_a_planted_dependency_is_found(compared):
    for method in ("LOP-UTILITY", "LOP-UTILITY-Paired", "Exact-UTILITY"):
        pair = compared.pair(method, "Random")
        assert pair.differences[Metric.UTILITY].low > 0.05
        assert (Metric.UTILITY in pair.clear, pair.wins > pair.losses) == (True, True)
    assert compared.pair("Expert", "Random").differences[Metric.UTILITY].high < 0
    assert compared.methods["LOP-CondEntropy"] == compared.methods["DecEntropy"]


def test_on_independent_fields_no_order_is_declared_better(independent):
    found = compare(independent)
    assert [pair for pair in found.pairs if pair.clear] == []
    assert wording.comparison_verdict(found) == "No order clearly saves more effort than a random one."


def test_a_difference_is_clear_only_beyond_the_luck_of_records_pairs_and_rounds():
    noise = np.tile(np.append(0, np.random.default_rng(0).normal(size=1000)), (6, 1))
    assert significance.is_clear(noise + 2.5, pairs=1)
    assert not significance.is_clear(noise + 2.5, pairs=78)
    assert not significance.is_clear(noise + 2.5 + np.array([[3], [3], [3], [-3], [-3], [-3]]), pairs=1)


def test_the_parts_are_equal_and_share_no_record(read):
    parts = comparison.thirds(read([{"text": f"t{at}", "kind": "a"} for at in range(62)], text=["text"]), seed=0)
    assert [len(part) for part in parts] == [20] * 3
    assert len({text for part in parts for text in part.texts()}) == 60


def test_the_exact_search_is_cut_down_and_then_left_out():
    layouts = (Layout(np.arange(fields), np.full(fields, 30), np.ones(fields, bool)) for fields in (4, 11, 14, 80))
    assert [rounds.records_for_exact(layout, 3000) for layout in layouts] == [3000, 928, 0, 0]


def test_the_command_prints_every_method_and_pair(run, planted_file, compared, monkeypatch):
    monkeypatch.setattr(parallel, "cpu_count", lambda: 1)  # the browser test covers worker processes
    printed = json.loads(run("compare", planted_file, "--model", "svm", "--expert", "city", "--json").stdout)
    assert list(printed["methods"]) == PAPER + BASELINES + OURS
    assert [tuple(pair["methods"]) for pair in printed["pairs"]] == list(combinations(printed["methods"], 2))
    for metric, score in compared.methods["LOP-UTILITY"].items():
        assert printed["methods"]["LOP-UTILITY"][metric.key] == vars(score)
    assert printed["methods"]["Expert"]["utility"]["mean"] > printed["methods"]["Random"]["utility"]["mean"]


def test_the_table_marks_the_best(run, planted_file, compared, monkeypatch):
    monkeypatch.setattr(comparison, "compare", lambda *arguments: compared)
    rows = {line.split()[0]: line for line in run("compare", planted_file).stdout.splitlines()[1:14]}
    best = compared.best(Metric.UTILITY)[0]
    assert wording.mean_and_sd(compared.methods[best][Metric.UTILITY]) + "*" in rows[best]
    assert "*" not in rows["Expert"]


def test_a_cluster_gives_the_same_results(planted, compared, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="The extra `cluster` is not installed.")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local) as cluster:
        with monkeypatch.context() as impatient:
            impatient.setattr(parallel, "WORKER_SECONDS", 0.1)
            with pytest.raises(TaskorderError, match="no workers"), parallel.workers(cluster.scheduler_address):
                pass
        cluster.scale(2)
        with parallel.workers(cluster.scheduler_address):
            assert compare(planted) == compared
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) >= 9


@pytest.mark.parametrize(
    ("records", "options", "expert", "message"),
    [
        (60, {}, ["sise"], 'Did you mean "size"'),
        (60, {}, ["size", "size"], "more than once"),
        (59, {}, [], "needs 60 records"),
        (60, {"ignore": ["size"]}, [], "only one field"),
    ],
)
def test_a_mistake_is_named(read, records, options, expert, message):
    table = read([{"kind": "ab"[at % 2], "size": "SML"[at % 3]} for at in range(records)], **options)
    with pytest.raises(TaskorderError, match=message):
        compare(with_model(table, "svm"), expert=expert)
