import pandas as pd
import pytest

from stclib import Settings
from stclib.explain.weight_tables import WeightTables
from tests.made import experiment_on, random_frame


@pytest.mark.parametrize("scheme", ["improved-itc", "tfidf"])
def test_a_class_leads_with_what_sets_it_apart(scheme):
    """In both classes "will" is in half of the texts, and outweighs every other word."""
    texts = [
        f"{word} n{number}{word} {'will ' * 20 * (number % 2)}" for word in ("bank", "goal") for number in range(20)
    ]
    texts = [text if number % 5 == 0 else text.partition(" ")[2] for number, text in enumerate(texts)]
    settings = Settings(scheme=scheme)
    frame = pd.DataFrame({"label": ["finance"] * 20 + ["sport"] * 20, "body": texts})
    tables = WeightTables(experiment_on(frame).whole_set(settings), settings)

    every = tables.of_class(0).set_index("term")["weight"]
    assert every.idxmax() == "will"
    assert (every.index[0], every.index[-1]) == ("bank", "will")
    assert every.drop("will").is_monotonic_decreasing
    assert tables.top_terms(0, 5)["term"].tolist() == every.index[:5].tolist()


def test_the_top_terms_are_the_first_of_the_whole_table_at_any_limit_and_with_ties():
    settings = Settings(scheme="custom", local_formula="1", global_formula="1")
    tables = WeightTables(experiment_on(random_frame(0, 30)).whole_set(settings), settings)
    every = tables.of_class(0)
    assert every["weight"].duplicated().any()
    for limit in range(len(every) + 2):
        assert list(tables.top_weights(0, limit)) == every["term"].tolist()[:limit]
