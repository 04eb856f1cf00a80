"""Looking terms up in a vocabulary."""

import pytest

from stclib.features.text.index import Vocabulary


@pytest.mark.parametrize("size", [0, 3, 1_000])
@pytest.mark.parametrize("asked", [[], ["none"], ["w002", "none", "w000", "w002", "w999"]])
def test_terms_are_found_whichever_list_is_longer(size, asked):
    terms = [f"w{number:03}" for number in range(size)]
    known, other = Vocabulary.of(terms), Vocabulary.of(asked)
    assert known.find(other).tolist() == [terms.index(term) if term in terms else -1 for term in asked]
    assert known.holds(other).tolist() == [term in terms for term in asked]
