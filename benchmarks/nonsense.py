"""Both sides of the evidence rule: nonsense should get no label, and damaged real words should keep theirs."""

import random
import string
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import frame_of, joined, load, parser_with_folder, print_header, print_row
from kept_vectors import encode_once

import stclib
from stclib import Settings
from stclib.model.model import Model
from stclib.stop_lists import STOP_LISTS

CORPORA = ("bbc", "agnews", "reuters", "arxiv_cs8", "stackoverflow", "banking77")
TRAINING, TEXTS = 300, 300
Damage = Callable[[str, random.Random], str]


def random_word(dice: random.Random) -> str:
    return "".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 10)))


def misspelt(word: str, dice: random.Random) -> str:
    """A letter dropped, doubled, changed or swapped with the next."""
    at = dice.randrange(1, len(word) - 1)
    slips = ("", 2 * word[at], dice.choice(string.ascii_lowercase))
    swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return dice.choice([*(word[:at] + slip + word[at + 1 :] for slip in slips), swapped])


def inflected(word: str, dice: random.Random) -> str:
    return word[:-1] if word.endswith("s") else word.removesuffix("e") + dice.choice(["es", "ed", "ing", "er"])


def damaged(texts: list[str], model: Model, damage: Damage, dice: random.Random) -> list[str]:
    """Up to three training words of each text, each changed into one that training lacks."""
    known = set(model.space.vocabulary.names())
    usable = {word for word in known if len(word) > 4 and word.isalpha()} - set(STOP_LISTS["english"])
    changed = ([damage(word, dice) for word in text.lower().split() if word in usable] for text in texts)
    return [" ".join([word for word in words if word not in known][:3]) for words in changed]


def measure(folder: Path, name: str, preset: str) -> dict[str, float]:
    corpus, dice, settings = load(folder, name), random.Random(0), Settings.preset(preset)
    frame = frame_of(corpus).drop_duplicates(["title", "abstract", "body"]).sample(TRAINING + TEXTS, random_state=0)
    if settings.meaning:
        encode_once(stclib.read_corpus(frame[:TRAINING]), name)
    model = stclib.Experiment(stclib.read_corpus(frame[:TRAINING])).train(settings)
    lenient = replace(model, space=replace(model.space, evidence=None))  # any weight is evidence

    def labels(texts: list[str], by: Model = model) -> np.ndarray:
        return by.predict(texts)["predicted"].to_numpy()

    noise = [[random_word(dice) for _ in range(dice.randint(1, 12))] for _ in range(TEXTS)]
    found = {
        "Random letters: no label": np.mean(labels([" ".join(words) for words in noise]) == ""),
        "With *the* and *of*": np.mean(labels([f"the {words[0]} of {words[-1]}" for words in noise]) == ""),
    }
    for title, damage in (("Misspelt", misspelt), ("Inflected", inflected)):
        texts = pd.Series(damaged(joined(frame[TRAINING:]), model, damage, dice))
        true, texts = frame["label"][TRAINING:].to_numpy()[texts != ""], texts[texts != ""].tolist()
        found[f"{title}: labelled"] = np.mean(labels(texts) != "")
        found[f"{title}: right"] = np.mean(labels(texts) == true)
        found[f"{title}: right without the rule"] = np.mean(labels(texts, lenient) == true)
    return found


def main() -> None:
    parser = parser_with_folder(__doc__)
    parser.add_argument("--presets", default="fast,accurate,meaning")
    options = parser.parse_args()
    print_header(["Preset", "%", *CORPORA, "mean"])
    for preset in options.presets.split(","):
        table = 100 * pd.DataFrame({name: measure(options.folder, name, preset) for name in CORPORA})
        for title, row in table.iterrows():
            if Settings.preset(preset).subwords or ":" not in str(title) or "Random" in str(title):
                print_row([f"`{preset}`", title, *(f"{x:.1f}" for x in (*row, row.mean()))])


if __name__ == "__main__":
    main()
