import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import ComplementNB
from sklearn.svm import LinearSVC

import stclib
from stclib import Settings
from stclib.catalogue import CLASSIFIERS
from tests.made import CHINESE, random_frame

TEXT = {
    "title": "Army acadmy exams",
    "abstract": "Cadets buy cars",
    "text": "Shares of the car maker fell.\n\nUnheardof car",
}


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"subwords": True},
        {"subwords": True, "scheme": "bm25f", "select": "chi2", "word_pairs": True, "stem": "english"},
    ],
)
def test_contributions_and_intercept_sum_to_the_score(news, classifier, options):
    model = news.train(Settings(classifier=classifier, **options))
    why = model.explain(**TEXT)
    np.testing.assert_allclose((why.contributions.sum() + why.intercepts)[why.scores.index], why.scores, atol=1e-12)
    np.testing.assert_allclose(sum(why.parts.values()), why.contributions, atol=1e-12)
    assert list(why.parts) == ["words", "subwords"][: 1 + bool(options)]
    assert "unheardof" in why.unseen
    assert "car" not in why.unseen
    *parts, lead = why.lead_parts(*why.scores.index[:2], 3)
    predicted = model.predict(pd.DataFrame([TEXT]).rename(columns={"text": "body"})).iloc[0]
    assert sum(parts) == pytest.approx(lead) == predicted["confidence"]
    assert why.predicted == predicted["predicted"] == why.scores.index[0]
    assert ("unheardof" in why.for_against(*why.scores.index[:2])) == bool(options)


def test_chinese_words_are_found_in_the_text():
    why = (
        stclib.Experiment(stclib.read_corpus(CHINESE))
        .train(Settings(subwords=True))
        .explain("新款汽车的发动机，ＳＵＶ")
    )
    assert [why.text.zones[span.zone][span.start : span.stop] for span in why.text.spans] == [
        "新款",
        "汽车",
        "的",
        "发动机",
        "ＳＵＶ",
    ]
    np.testing.assert_allclose(why.contributions.sum()[why.scores.index], why.scores)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("name", "theirs"), [("svm", LinearSVC(class_weight="balanced", random_state=0)), ("naive-bayes", ComplementNB())]
)
def test_the_linear_form_predicts_as_scikit_learn_does(name, theirs, classes):
    train, new = random_frame(0, 81, classes, 0.05), random_frame(1, 50, classes, 0.05)
    ours = stclib.ShortTextClassifier(classifier=name).fit(train, train["label"])
    theirs.fit(ours.model_.embed(train).vectors(ours.settings_), train["label"])
    assert ours.predict(new).tolist() == theirs.predict(ours.model_.embed(new).vectors(ours.settings_)).tolist()


def test_no_label_comes_with_its_reason(news):
    predicted = news.train(Settings(min_confidence=0.05)).predict(
        ["qqqq", "", None, "said", "pupils school teachers exam"]
    )
    assert predicted["predicted"].tolist() == ["", "", "", "", "education"]
    assert [reason[:13] for reason in predicted["reason"]] == ["no known term"] * 3 + ["confidence be", ""]
