import numpy as np
import pytest
from scipy.sparse import csr_array


@pytest.fixture(scope="package")
def problem():
    """Features and truth. Feature i tells of label i, a little noisily; the other features are noise."""
    rng = np.random.default_rng(0)
    truth = rng.random((300, 4)) < [0.5, 0.3, 0.2, 0.15]
    present = np.hstack([truth ^ (rng.random(truth.shape) < 0.02), rng.random((300, 16)) < 0.2])
    return csr_array(present * rng.uniform(0.7, 1, present.shape), dtype=np.float32), truth
