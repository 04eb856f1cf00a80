"""The links between unlabelled rows."""

import numpy as np
from scipy import sparse

from stclib.features.weighting.joined import Joined
from stclib.model.unlabelled import neighbours
from stclib.model.unlabelled.neighbours import neighbour_links


def links_of(meaning):
    no_words = sparse.csr_array((len(meaning), 1))
    return neighbour_links(Joined.of(no_words, meaning.astype(np.float32), 1), lambda done: None)


def test_rows_are_linked_within_their_topic_across_blocks(monkeypatch):
    monkeypatch.setattr(neighbours, "_ROWS_COMPARED", 70)
    monkeypatch.setattr(neighbours, "_ROWS_AT_ONCE", 25)
    topics = np.arange(200) // 50
    links = links_of(np.eye(4)[topics] + np.random.default_rng(0).normal(0, 0.1, (200, 4)))
    rows, others = links.nonzero()
    assert (topics[rows] == topics[others]).all()
    assert (rows != others).all()
    np.testing.assert_allclose(links.sum(axis=1), 1)


def test_a_text_that_says_only_what_all_share_is_no_hub():
    random = np.random.default_rng(0)
    meaning = 1 + random.normal(0, 1, (300, 100))
    meaning[0] = 1
    cosines = meaning @ meaning.T / np.linalg.norm(meaning, axis=1)
    np.fill_diagonal(cosines, 0)
    assert (cosines.argmax(axis=1) == 0).mean() > 0.9
    assert np.diff(links_of(meaning).indptr)[0] < 30


def test_a_row_that_shares_nothing_has_no_link():
    words = sparse.csr_array(np.array([[1.0, 0], [1, 0], [1, 0], [0, 1]]))
    assert np.diff(neighbour_links(words, lambda done: None).indptr).tolist() == [2, 2, 2, 0]
