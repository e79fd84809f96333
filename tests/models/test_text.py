import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from taskorder.models.text import TextFeatures, words_of
from tests.support import samples


def test_words_and_pairs_are_weighted_as_scikit_learn_does():
    texts = [row["report"] + " pump pump" for row in samples.repairs(100)]
    features = TextFeatures.learn(texts)
    peer = TfidfVectorizer(tokenizer=words_of, token_pattern=None, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    expected = peer.fit_transform(texts).toarray()[:, [peer.vocabulary_[name] for name in features.phrases.names]]
    assert len(features.phrases.names) == len(peer.vocabulary_)
    np.testing.assert_allclose(features.transform(texts).toarray()[:, : expected.shape[1]], expected, atol=1e-6)


def test_a_misspelt_word_still_has_features():
    features = TextFeatures.learn(["impeller worn"] * 3)
    assert np.diff(features.transform(["impellor", "xyz", ""]).indptr).astype(bool).tolist() == [True, False, False]
