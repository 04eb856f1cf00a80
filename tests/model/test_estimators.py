import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from stclib import Settings, ShortTextClassifier, ShortTextVectorizer, StclibError
from tests.made import FIELDS, NEWS, random_frame

FRAME = random_frame(0, 90, signal=0.6)
X, Y = FRAME[FIELDS], FRAME["label"]
BOTH = pytest.mark.parametrize("kind", [ShortTextVectorizer, ShortTextClassifier])


@BOTH
def test_the_parameters_are_the_settings(kind):
    assert kind().get_params() == vars(Settings())
    assert clone(kind(title_weight=3, stop_words=["a"])).get_params() == vars(Settings()) | {
        "title_weight": 3,
        "stop_words": ["a"],
    }


@pytest.mark.parametrize("subwords", [False, True])
def test_pickles_behave_alike(subwords):
    vectorizer, classifier = (kind(subwords=subwords).fit(X, Y) for kind in (ShortTextVectorizer, ShortTextClassifier))
    assert (pickle.loads(pickle.dumps(vectorizer)).transform(X) != vectorizer.transform(X)).nnz == 0
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(classifier)).decision_function(X), classifier.decision_function(X)
    )
    assert len(set(vectorizer.get_feature_names_out())) == vectorizer.transform(X).shape[1]


@pytest.mark.parametrize("texts", [X, X["body"], X["body"].tolist(), X["body"].to_numpy()])
def test_pipelines_and_cross_validation(texts):
    assert cross_val_score(make_pipeline(ShortTextVectorizer(), LogisticRegression()), texts, Y, cv=3).min() > 0.9
    assert cross_val_score(ShortTextClassifier(), texts, Y, cv=3, scoring="f1_macro").min() > 0.9


def test_grid_search():
    search = GridSearchCV(ShortTextClassifier(scheme="tfidf", select="df"), {"keep": [1, "100%"]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"keep": "100%"}


def test_two_integer_classes_work_with_ranking_scorers():
    frame = random_frame(0, 60, 2, 0.6)
    labels = np.where(frame["label"] == "class 0000", 10, 2)
    assert cross_val_score(ShortTextClassifier(), frame, labels, scoring="roc_auc").min() > 0.95
    assert ShortTextClassifier().fit(frame, labels).predict(frame[:2]).tolist() == [10, 2]


def test_it_predicts_as_the_experiment_does(news):
    frame, (train, test) = pd.read_csv(NEWS), news.holdout
    fitted = ShortTextClassifier(title_weight=2).fit(frame.iloc[train], frame["label"].iloc[train])
    assert fitted.score(frame.iloc[test], frame["label"].iloc[test]) == news.evaluate(Settings(title_weight=2)).accuracy


def test_a_text_with_no_known_term_gets_the_most_frequent_class():
    fitted = ShortTextClassifier().fit(["a", "b", "b c"], ["rare", "usual", "usual"])
    assert fitted.predict(["zzz", ""]).tolist() == ["usual", "usual"]


def test_bad_input_names_its_cause():
    assert ShortTextVectorizer(scheme="itc").fit_transform(["a b", "b"]).shape == (2, 2)
    with pytest.raises(StclibError, match="contrast-itc needs labels"):
        ShortTextVectorizer().fit(X)
    with pytest.raises(StclibError, match="list of strings"):
        ShortTextVectorizer(scheme="itc").fit("one string")
    with pytest.raises(StclibError, match="90 texts but 3 labels"):
        ShortTextClassifier().fit(X, Y[:3])
    with pytest.raises(NotFittedError):
        ShortTextClassifier().predict(X)


def test_classes_are_sorted_whatever_order_a_categorical_has():
    labels = Y.astype(pd.CategoricalDtype(sorted(set(Y), reverse=True)))
    assert ShortTextClassifier().fit(X, labels).classes_.tolist() == sorted(set(Y))


def test_usual_column_names_count():
    renamed = FRAME.rename(columns={"body": "Text", "title": "subject"}).assign(id=1)
    assert (ShortTextVectorizer().fit_transform(renamed, Y) != ShortTextVectorizer().fit_transform(X, Y)).nnz == 0


def test_targets_that_are_not_classes():
    assert ShortTextVectorizer(scheme="tfidf").fit_transform(X, np.ones((90, 3))).shape[0] == 90
    with pytest.raises(StclibError, match="Give classes"):
        ShortTextClassifier().fit(X, np.linspace(0, 1, 90))
