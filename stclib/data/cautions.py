"""What in a corpus, or in how it was labelled, would make a score misleading."""

import numpy as np
import pandas as pd

from stclib.data.corpus import Corpus
from stclib.wording import SHOWN, counted, quoted, row_list

_HEAVY_IMBALANCE = 10  # the largest class over the smallest


def conflicting_rows(corpus: Corpus) -> np.ndarray:
    """The documents whose text also stands under another label."""
    documents = corpus.documents
    groups = corpus.text_groups[documents]
    numbers, label_sets = corpus.label_sets
    distinct_pairs = np.unique(groups * len(label_sets) + numbers[documents])
    labels_per_group = np.bincount(distinct_pairs // len(label_sets))
    return documents[labels_per_group[groups] > 1]


def labelling_cautions(corpus: Corpus) -> list[str]:
    """What labelling did to the test documents, which belongs beside any score."""
    found = []
    if advised := len(corpus.advised):
        found.append(
            f"{counted(advised, 'test label')} {'was' if advised == 1 else 'were'} changed or set aside on "
            "the model's advice, which flatters the score."
        )
    if skipped := len(corpus.skipped_tests):
        found.append(
            f"{counted(skipped, 'text')} drawn to test on {'was' if skipped == 1 else 'were'} skipped. Leaving "
            "hard texts out flatters the score."
        )
    return found


def warnings_for(corpus: Corpus) -> list[str]:
    """What would make any score on this corpus misleading."""
    found = [_repeats_warning(corpus)]
    if corpus.has_labels:
        found += [_conflicts_warning(corpus), _imbalance_warning(corpus)]
    return [warning for warning in found if warning]


def _repeats_warning(corpus: Corpus) -> str | None:
    sizes = np.bincount(corpus.text_groups[corpus.documents])
    copies = len(corpus) - len(sizes)
    if not copies:
        return None
    example = np.flatnonzero(corpus.text_groups == sizes.argmax())
    verb = "repeats" if copies == 1 else "repeat"
    return (
        f"{counted(copies, 'document')} of {len(corpus):,} {verb} an earlier text (for example, "
        f"{_describe_rows(corpus, example)} are the same). A text that is in both training and "
        "test makes the score look better than it is."
    )


def _conflicts_warning(corpus: Corpus) -> str | None:
    rows = conflicting_rows(corpus)
    if not len(rows):
        return None
    groups = corpus.text_groups[rows]
    first_text = rows[groups == groups[0]]
    example = first_text[~pd.Series(corpus.label_names(first_text)).duplicated().to_numpy()]
    texts = len(np.unique(groups))
    verb = "appears" if texts == 1 else "appear"
    return (
        f"{counted(texts, 'text')} {verb} under more than one label (for example, {_describe_rows(corpus, example)} "
        f"as {quoted(*corpus.label_names(example))}). No classifier can get all of those right."
    )


def _imbalance_warning(corpus: Corpus) -> str | None:
    sizes = pd.Series(corpus.class_sizes, corpus.labels)
    sizes = sizes[sizes > 0]
    if corpus.has_separate_labels or sizes.max() < _HEAVY_IMBALANCE * sizes.min():
        return None
    return (
        f"The classes are heavily imbalanced: {quoted(str(sizes.idxmax()))} has "
        f"{counted(int(sizes.max()), 'document')} and {quoted(str(sizes.idxmin()))} has "
        f"{sizes.min():,}. Always answering the largest class is {sizes.max() / len(corpus):.0%} accurate, so "
        "judge by macro-F1 rather than accuracy."
    )


def _describe_rows(corpus: Corpus, positions: np.ndarray) -> str:
    files = corpus.extra[corpus.file_column].iloc[positions[:SHOWN]].tolist() if corpus.file_column else []
    return row_list(corpus.rows[positions], files)
