from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from taskorder.workspace import Workspace, forms, models
from taskorder.workspace.cache import Cache, size_of


def megabyte():
    return np.ones(10**6, np.uint8)


def test_what_was_used_longest_ago_goes_when_the_memory_is_full():
    cache = Cache(2_500_000)
    first = cache.get("first", megabyte)
    second = cache.get("second", megabyte)
    cache.get("first", megabyte)
    cache.get("third", megabyte)
    assert cache.get("first", megabyte) is first
    assert cache.get("second", megabyte) is not second


def test_a_value_beyond_the_bound_is_still_kept_alone():
    cache = Cache(10)
    assert cache.get("large", megabyte) is cache.get("large", megabyte)


def test_threads_share_one_making():
    cache = Cache(10**7)
    with ThreadPoolExecutor(8) as pool:
        values = list(pool.map(lambda _: cache.get("key", megabyte), range(32)))
    assert len(set(map(id, values))) == 1


def test_sizes_count_views_and_long_collections():
    value = {"view": megabyte()[:10], "texts": [f"{number:1000}" for number in range(1000)]}
    assert size_of(value) == pytest.approx(2_060_000, rel=0.05)


def test_a_new_edition_takes_the_place_of_the_old_one():
    cache = Cache(2_500_000)
    other = cache.get("other", megabyte)
    editions = [cache.get("form", megabyte, revision) for revision in range(3)]
    assert len(set(map(id, editions))) == 3
    assert cache.get("other", megabyte) is other


def test_other_results_do_not_push_a_model_out(home):
    workspace = Workspace(home)
    workspace.cache = Cache(10)
    form = forms.named(workspace, "repairs")
    before = models.current(workspace, form)
    workspace.cache.get("large", megabyte)
    assert models.current(workspace, form) is before


def test_a_model_is_counted_with_the_tables_that_use_adds(home):
    workspace = Workspace(home)
    form = forms.named(workspace, "repairs")
    entry = models.current(workspace, form).start({"report": "the pump leaks"})
    while step := entry.next():
        entry.answer(step.field, step.preselected)
    assert workspace.form_cache.bytes_used == pytest.approx(size_of(workspace.form_cache), rel=0.1)
