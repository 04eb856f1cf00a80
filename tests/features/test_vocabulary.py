"""Looking terms up in a vocabulary."""

import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stclib.features.text.index import Vocabulary
from stclib.features.text.indexing import build_index
from stclib.settings import Settings, text_options


@pytest.mark.parametrize("size", [0, 3, 1_000])
@pytest.mark.parametrize("asked", [[], ["none"], ["w002", "none", "w000", "w002", "w999"]])
def test_terms_are_found_whichever_list_is_longer(size, asked):
    terms = [f"w{number:03}" for number in range(size)]
    known, other = Vocabulary.of(terms), Vocabulary.of(asked)
    assert known.find(other).tolist() == [terms.index(term) if term in terms else -1 for term in asked]
    assert known.holds(other).tolist() == [term in terms for term in asked]


@given(st.lists(st.booleans(), max_size=12))
def test_a_subset_and_its_whole_are_matched_as_unrelated_lists_are(marks):
    whole = Vocabulary.of([f"w{number:02}" for number in range(len(marks))])
    wanted = np.array(marks, bool)
    part = whole.subset(wanted)
    wanted[:] = False  # the caller's mask is its own
    for known, asked in [(whole, part), (part, whole), (part, part)]:
        assert known.find(asked).tolist() == Vocabulary.of(known.names()).find(Vocabulary.of(asked.names())).tolist()


def test_a_subset_does_not_carry_the_other_terms():
    part = Vocabulary.of(["kept", "secret"]).subset(np.array([True, False]))
    assert b"secret" not in pickle.dumps(part)


@given(
    st.lists(st.lists(st.sampled_from(["a", "a1", "ab", "c", "c#", "c++", "é", "中文", "😀"]), max_size=6), min_size=1)
)
def test_words_and_their_pairs_are_one_sorted_vocabulary(documents):
    texts = pd.DataFrame({"title": [" ".join(words) for words in documents], "abstract": "", "body": ""})
    index = build_index(texts, text_options(Settings(word_pairs=True)))
    expected = [sorted({*words, *map(" ".join, pairwise(words))}) for words in documents]
    assert [index.vocabulary.names(ids) for ids in np.split(index.term_ids, index.starts[1:-1])] == expected
    assert index.vocabulary.names() == sorted(set().union(*expected))
