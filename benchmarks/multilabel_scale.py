"""One model on a generated problem of the WISE 2014 contest's size, beside plain scikit-learn.

python -m benchmarks.multilabel_scale
"""

import numpy as np
from joblib import cpu_count
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.multilabel_clock import peak_gigabytes, timed
from taskorder.multilabel.classifier import MultilabelClassifier
from taskorder.runtime.arrays import Bools, Ints, Sparse

DOCUMENTS, FEATURES, LABELS = 65_000, 300_000, 200
TEST_DOCUMENTS = 5_000
COMMON_WORDS, TOPIC_WORDS, TOPIC_VOCABULARY = 250, 12, 300
COST = 10
PEER_LABELS = slice(None, None, 20)


def generated(documents: int) -> tuple[Sparse, Bools]:
    """Words and labels follow Zipf's law. A few words of each document come from its labels' own vocabularies."""
    rng = np.random.default_rng(0)

    def zipf(kinds: int, *shape: int) -> Ints:
        return (kinds ** rng.random(shape, np.float32)).astype(np.int32) - 1

    topics = zipf(LABELS + 1, documents, 3)
    topics = np.where(rng.random(topics.shape) < 0.3, topics, topics[:, :1])
    truth = np.zeros((documents, LABELS), bool)
    np.put_along_axis(truth, topics, True, axis=1)
    vocabularies = rng.integers(FEATURES // 10, size=(LABELS, TOPIC_VOCABULARY), dtype=np.int32)
    topical = vocabularies[np.tile(topics, TOPIC_WORDS // 3), zipf(TOPIC_VOCABULARY, documents, TOPIC_WORDS)]
    words = np.hstack([zipf(FEATURES, documents, COMMON_WORDS), topical])
    starts = np.arange(0, words.size + 1, words.shape[1], dtype=np.int32)
    counts = csr_array((np.ones(words.size, np.float32), words.ravel(), starts), shape=(documents, FEATURES))
    counts.sum_duplicates()
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts), truth


def main() -> None:
    features, truth = generated(DOCUMENTS + TEST_DOCUMENTS)
    train, test, known = features[:DOCUMENTS], features[DOCUMENTS:], truth[:DOCUMENTS]
    del features
    print(f"Generated: {DOCUMENTS:,} documents, {FEATURES:,} features, {LABELS} labels, {train.nnz:,} entries")
    with timed() as spent:
        model = MultilabelClassifier(cost=COST, n_jobs=-1).fit(train, known)
    score = model.score(test, truth[DOCUMENTS:])
    print(f"Ours: {spent}, at most {peak_gigabytes(cpu_count()):.1f} GB in all processes, F1 {score:.3f}")
    with timed() as spent:
        peer = OneVsRestClassifier(LogisticRegression(C=COST, solver="liblinear"), n_jobs=-1)
        peer.fit(train, known[:, PEER_LABELS])
    print(f"scikit-learn, on {len(peer.classes_)} of the {LABELS} labels: {spent}")


if __name__ == "__main__":
    main()
