import re
import shlex

import pytest

from stclib.formula.names import FUNCTIONS, GLOBAL_NAMES, LOCAL_NAMES, ZONE_SUFFIXES
from tests.formula.made import custom
from tests.made import ROOT, experiment_on, random_frame, weights_of

MANUAL = (ROOT / "docs" / "formulas.md").read_text(encoding="utf-8")
EXAMPLES = {name: pair for name, *pair in re.findall(r"^\| (.+) \| `(.+)` \| `(.+)` \|$", MANUAL, re.MULTILINE)}


def test_the_manual_names_everything_that_a_formula_may_use():
    zoned = re.compile(f"_({'|'.join(ZONE_SUFFIXES)})$")
    names = {zoned.sub("_ZONE", name) for name in (*LOCAL_NAMES, *GLOBAL_NAMES, *FUNCTIONS)}
    assert [name for name in names if not re.search(f"`{name}[`(]", MANUAL)] == []


def test_its_example_formulas_classify():
    experiment = experiment_on(random_frame(0))
    assert len(EXAMPLES) == 4
    assert min(experiment.evaluate(custom(*pair)).macro_f1 for pair in EXAMPLES.values()) > 0.8


def test_its_chi_squared_is_the_selectors():
    frame, settings = random_frame(0), custom(*EXAMPLES["Chi-squared"], select="chi2", keep="100%")
    training = experiment_on(frame).whole_set(settings)
    ours = weights_of(frame, settings)["global"].groupby("term").first().to_dict()
    theirs = dict(zip(training.index.vocabulary.names(), training.ranking(settings).scores, strict=True))
    assert ours == pytest.approx(theirs)


def test_its_python_and_its_command_give_one_score(run, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
    score = capsys.readouterr().out.strip()
    assert f'"macro_f1": {score},' in run(*shlex.split(re.search(r"\$ stclib (.*)", MANUAL)[1]), "--json").out
