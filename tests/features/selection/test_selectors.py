import io
from itertools import permutations
from math import log2

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stclib import Settings, ShortTextVectorizer
from stclib.explain.selection import frequency_by_rank, overlapping_terms, ranked_terms
from stclib.features.selection import term_strength
from tests.made import WORKED_EXAMPLE, experiment_on, random_frame, seeds, weights_of


def scores(frame, **options):
    settings = Settings(**options)
    return ranked_terms(experiment_on(frame).whole_set(settings), settings).set_index("term")["score"]


@pytest.mark.parametrize("name", ["df", "ts", "tp"])
def test_the_command_matches_the_worked_example(run, name):
    printed = run("terms", WORKED_EXAMPLE / "corpus.csv", "--select", name, "--beta", 0.1).out
    ours = pd.read_csv(io.StringIO(printed), index_col="term")["score"]
    assert ours.to_dict() == pytest.approx(
        pd.read_csv(WORKED_EXAMPLE / "term-scores.csv", index_col="term")[name].to_dict(), abs=1e-6
    )
    assert ours.is_monotonic_decreasing


def entropy(*shares):
    return -sum(share * log2(share) for share in shares)


# "x" is in 3 of class a's 4 documents (once twice over) and in 1 of class b's 6.
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("df", 4),
        ("tf", 5),
        ("chi2", 10 * (3 * 5 - 1 * 1) ** 2 / (4 * 6 * 4 * 6)),
        ("ig", entropy(0.4, 0.6) - 0.4 * entropy(3 / 4, 1 / 4) - 0.6 * entropy(1 / 6, 5 / 6)),
        ("mi", log2(3.5 * 12 / (5 * 5))),
        ("odds-ratio", log2(3.5 * 5.5 / (1.5 * 1.5))),
        ("ece", 0.4 * (0.75 * log2(0.75 / 0.4) + 0.25 * log2(0.25 / 0.6))),
    ],
)
def test_against_a_contingency_table(name, expected):
    frame = pd.DataFrame({"label": list("aaaabbbbbb"), "body": ["x x y", "x y", "x y", "y", "x y", *["y"] * 5]})
    assert scores(frame, select=name)["x"] == pytest.approx(expected)


def test_weight_sums_the_schemes_weights():
    frame = random_frame(0)
    sums = weights_of(frame, Settings(scheme="itc"))["weight"].groupby("term").sum()
    assert scores(frame, select="weight", scheme="itc").to_dict() == pytest.approx(sums.to_dict())


@pytest.mark.parametrize(
    ("frequencies", "method", "point"),
    [((9, 7, 4, 3, 3, 1), "repeat", 4), ((5, 5, 2), "repeat", 5), ((6, 4, 2), "repeat", 2), ((4, 1, 1, 1), "booth", 2)],
)
def test_the_transition_point(frequencies, method, point):
    text = " ".join(f"t{term}" for term, count in enumerate(frequencies) for _ in range(count))
    index = experiment_on(pd.DataFrame({"body": ["other other words", text]})).index(Settings())
    table, found = frequency_by_rank(index, 1, method)
    assert found == point
    assert table["idtp"].tolist() == [1 / (abs(point - count) + 1) for count in frequencies]


def test_per_text_selection_hears_every_document_before_any_has_a_second_turn():
    frame = pd.DataFrame({"body": ["a a b c", "a a b d", "b b a e", "z z y x"]})
    assert list(scores(frame, select="tp").index[:3]) == ["a", "b", "z"]
    assert scores(frame, select="tp-per-text").loc[lambda score: score == 1].index.tolist() == ["a", "b", "z"]
    assert scores(frame, select="tp-per-text")["c"] == pytest.approx(1 / 3)


@given(seeds, st.sampled_from([0, 0.05, 0.3, 0.6]), st.sampled_from([1, 90, 10**6]))
def test_blockwise_term_strength_equals_brute_force(seed, beta, block_cells):
    frame = random_frame(seed, 30)
    vectorizer = ShortTextVectorizer(scheme="itc")
    vectors = vectorizer.fit_transform(frame).toarray()
    pairs = [(i, j) for i, j in permutations(range(len(frame)), 2) if vectors[i] @ vectors[j] >= beta]
    holds = vectors > 0
    in_both, in_second = sum(holds[i] & holds[j] for i, j in pairs), sum(holds[j] for _, j in pairs)
    expected = np.zeros(holds.shape[1]) + in_both / np.maximum(in_second, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(term_strength, "_BLOCK_CELLS", block_cells)
        found = term_strength.term_strength(experiment_on(frame).index(Settings()), beta)
    np.testing.assert_allclose(found.scores, expected, atol=1e-9)
    assert found.pairs == len(pairs) // 2


def test_the_default_beta_gives_about_ten_neighbours():
    found = term_strength.term_strength(experiment_on(random_frame(0, 1_500, words=3_000)).index(Settings()), None)
    assert 2 * found.pairs / 1_500 == pytest.approx(10, rel=0.15)


def test_past_its_limit_term_strength_samples_and_says_so(monkeypatch):
    monkeypatch.setattr(term_strength, "EXACT_DOCUMENTS", 40)
    index = experiment_on(random_frame(0)).index(Settings())
    first, second = term_strength.term_strength(index, 0.2), term_strength.term_strength(index, 0.2)
    assert first.notes == ("Term Strength used a seeded sample of 40 of the 60 documents.",)
    np.testing.assert_array_equal(first.scores, second.scores)


@pytest.mark.parametrize(("keep", "expected"), [(7, 7), ("7", 7), ("10%", 10), (None, 20), (10**6, 100)])
def test_keep_is_a_count_or_a_percentage(keep, expected):
    texts = [" ".join(f"w{word}" for word in range(start, 100, 3)) for start in range(6)]
    assert ShortTextVectorizer(scheme="itc", select="df", keep=keep).fit_transform(texts).shape[1] == expected


def test_overlap(news):
    first, second = Settings(select="df", keep=50), Settings(select="chi2", keep=50)
    training = news.training_set(first)
    one, other = (set(ranked_terms(training, settings)["term"][:50]) for settings in (first, second))
    assert [set(group["term"]) for group in overlapping_terms(training, first, second)] == [
        one & other,
        one - other,
        other - one,
    ]
