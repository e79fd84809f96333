"""Whether two orders really differ: the paper's sign test, and a stricter one that resamples records."""

from collections.abc import Sequence

import numpy as np
from scipy import stats
from scipy.sparse import vstack

from taskorder.runtime.arrays import Floats, Ints
from taskorder.scoring.replay import Replay

_NEGLIGIBLE = 1e-9


def wins(replays: Sequence[Replay]) -> Ints:
    """(replays, replays) On how many record-field-value decisions one is right and the other wrong."""
    mistakes = vstack([(each.truth != each.ticked).reshape(1, -1) for each in replays], format="csr").astype(np.int64)
    used, columns = np.unique(mistakes.indices, return_inverse=True)  # a product's cost grows with the width
    mistakes = type(mistakes)((mistakes.data, columns, mistakes.indptr), shape=(len(replays), len(used)))
    shared = (mistakes @ mistakes.T).toarray()
    return np.asarray(shared.diagonal() - shared)


def sign_test(won: int, lost: int) -> float:
    """The two-sided p-value. Decisions on which both agree are left out.

    >>> round(sign_test(5, 0), 4)
    0.0625
    """
    return float(stats.binomtest(won, won + lost).pvalue) if won + lost else 1.0


def is_clear(differences: Floats, pairs: int) -> bool:
    """`differences` is (rounds, draws). The bar rises with the number of `pairs` compared (Bonferroni, at 5%).

    Resampling shows the luck of the test records only. A model also learns chance ties between fields, which an
    order can exploit, so the spread between rounds counts too. Those rest on just three independent parts.
    """
    mean = differences.mean(axis=0)
    variance = mean[1:].var() + differences[:, 0].var(ddof=1) / 3
    return bool(abs(mean[0]) > max(stats.norm.isf(0.025 / pairs) * variance**0.5, _NEGLIGIBLE))
