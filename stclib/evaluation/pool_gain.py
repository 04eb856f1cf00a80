"""What the unlabelled rows add to the score."""

from stclib.evaluation.experiment import Experiment
from stclib.evaluation.uncertainty import UNCLEAR, points
from stclib.settings import Settings
from stclib.wording import counted, percent


def pool_note(experiment: Experiment, settings: Settings) -> str:
    rows = counted(len(experiment.corpus.unlabelled), "unlabelled row")
    if not settings.use_unlabelled:
        return f"The model learns nothing from the {rows}."
    guessed = experiment.test_folds(settings)[0].training(settings).guessed
    if not guessed:
        return (
            f"The {rows} added nothing: too few are apart from the test documents, or guessing their labels did "
            "harm in a trial on the training documents."
        )
    without = experiment.evaluate(settings.replace(use_unlabelled=False))
    gain = experiment.evaluate(settings).gain_over(without)
    figures = f"{points(gain.difference)} points ({points(gain.low)} to {points(gain.high)})"
    effect = f"added nothing clear: {figures}" if gain.verdict == UNCLEAR else f"moved the score by {figures}"
    model = "first fold's model" if experiment.folds else "model"
    return (
        f"The {rows} {effect}. Without them it is {percent(without.score)}. "
        f"The {model} learnt from {guessed:,} of them."
    )
