import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from taskorder.models.text.character_ngrams import NgramCounter, ngrams_of
from taskorder.models.text.features import TextFeatures
from taskorder.models.text.words import words_of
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


@given(st.text("aB7_ #+-\n\x1f"))
def test_the_shortcut_for_ascii_finds_the_same_words(text):
    assert words_of(text) == words_of(f"{text} é")[:-1]


@given(*[st.lists(st.text("ab水𠀀", min_size=1, max_size=6), max_size=8)] * 2)
def test_character_ngrams_are_counted_as_by_hand(known, words):
    ngrams = sorted({ngram for word in known for ngram in ngrams_of(word)})
    expected = [[ngrams_of(word).count(ngram) for ngram in ngrams] for word in words]
    assert NgramCounter(ngrams).count(words).toarray().tolist() == expected


@given(st.lists(st.text("ab c", max_size=12), min_size=1, max_size=8))
def test_a_text_has_the_same_features_alone_as_among_others(texts):
    features = TextFeatures.learn(texts * 3)
    alone = [features.transform([text]).toarray()[0] for text in texts]
    np.testing.assert_allclose(features.transform(texts).toarray(), alone, atol=1e-6)
