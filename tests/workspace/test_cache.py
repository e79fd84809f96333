from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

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
