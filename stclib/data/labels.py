"""A column of labels as classes.

Spellings and lists of labels are made uniform, the user's merges are applied, and the result is checked.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.data.columns import looks_like_id
from stclib.data.formats import limits
from stclib.data.formats.label_lists import SEVERAL, written_list
from stclib.errors import StclibError
from stclib.wording import SHOWN, counted, listed, quoted, where

JOINED, SEPARATE = "joined", "separate"  # the values of `several_labels`
SEPARATE_ABOVE = 0.02  # the share of labelled rows with several labels
COLUMN_FIX = f"Choose another label column, or none, to explore without labels{where('Corpus', '--label-column')}."

# Several labels in one cell
SEPARATORS = (";", "|", ",", "，", "；", "、", "#", "\n")
WITHIN_NAMES = ("/", " ")  # separators only where the same labels come in two orders


@dataclass(frozen=True)
class FoundLabels:
    """The arrays have an entry for each row."""

    names: list[str]  # of the classes, sorted
    matrix: sparse.csr_array  # rows × names
    is_labelled: np.ndarray
    is_left_out: np.ndarray
    has_several: np.ndarray
    are_separate: bool
    notes: list[str]


def label_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def several_labels_for(cells: pd.Series) -> str:
    """The value of `several_labels` that these cells get by default."""
    codes, distinct = pd.factorize(cells)
    return _by_share(_label_lists(distinct.tolist()), np.bincount(codes), _are_empty_lists(distinct))


def _are_empty_lists(spellings: Iterable[str]) -> np.ndarray:
    return np.array([written_list(spelling) == [] for spelling in spellings], dtype=bool)


def _by_share(label_lists: list[list[str]], counts: np.ndarray, is_empty_list: np.ndarray) -> str:
    sizes = np.array([sum(bool(label.strip()) for label in labels) for labels in label_lists])
    labelled = counts[(sizes > 0) | is_empty_list].sum()
    return SEPARATE if counts[sizes > 1].sum() > SEPARATE_ABOVE * labelled else JOINED


def read_labels(
    cells: pd.Series,
    merge: Mapping[str, str],
    leave_out: Collection[str],
    *,
    named: Collection[str] = (),
    several_labels: str | None = None,
    unmarked_class: str = "",
    strict: bool = True,
) -> FoundLabels:
    """If `strict`, labels may not all differ, and `merge` and `leave_out` must name a row's label or one of `named`.

    Where labels are joined, an empty list is the `unmarked_class`, or else no label.
    """
    # The work is done once for each distinct cell.
    codes, distinct = pd.factorize(cells)
    counts = np.bincount(codes)
    column = str(cells.name)
    if len(distinct) > 100 * limits.MAX_CLASSES:  # too many to be worth comparing one by one
        _check_id(column, len(distinct), int((cells != "").sum()), distinct[:SHOWN].tolist())
        _check_limit(column, len(distinct))
    label_lists = _label_lists(distinct.tolist())
    has_several = np.array([len(labels) > 1 for labels in label_lists])
    is_empty_list = _are_empty_lists(distinct)
    are_separate = (several_labels or _by_share(label_lists, counts, is_empty_list)) == SEPARATE
    if not are_separate:
        if any(SEVERAL in spelling for spelling in distinct):
            label_lists = _label_lists(distinct.tolist(), are_joined=True)
        joined = [SEVERAL.join(labels) if labels else unmarked_class for labels in label_lists]
        label_lists = [[label] for label in joined]
        # The user may name a list of labels as the file spells it.
        uniform = {label_key(old): new for old, new in zip(distinct, joined, strict=True)}
        merge = {uniform.get(label_key(old)) or old: new for old, new in merge.items()}
        leave_out = [uniform.get(label_key(label)) or label for label in leave_out]

    uses: Counter[str] = Counter()
    for labels, count in zip(label_lists, counts.tolist(), strict=True):
        uses.update({label: count for label in labels if label.strip()})
    names, notes = _commonest_spellings(uses)
    if strict:
        _check_id(column, len(names), uses.total(), list(names.values()))
        known = {label_key(name): name for name in named} | names
        _check_known(merge, known, "merge")
        known |= {label_key(name): name for name in _merged(known, merge).values()}
        _check_known(leave_out, known, "leave out")
    kept, edit_notes = _edited(names, merge, leave_out)
    classes = sorted(set(kept.values()))
    key_lists = [list(filter(None, map(label_key, labels))) for labels in label_lists]
    matrix = _matrix_of([{kept[key] for key in keys if key in kept} for keys in key_lists], classes)

    is_labelled = np.array([bool(keys) for keys in key_lists])
    if are_separate:  # a row stays without a label that is left out: it still says which of the others apply
        is_labelled |= is_empty_list
        is_left_out = np.zeros(len(distinct), dtype=bool)
    else:
        is_left_out = is_labelled & (np.diff(matrix.indptr) == 0)
    if empty := int(counts[is_empty_list].sum()):
        notes.append(_empty_lists_note(empty, are_separate, unmarked_class))
    return FoundLabels(
        names=classes,
        matrix=matrix[codes],
        is_labelled=is_labelled[codes],
        is_left_out=is_left_out[codes],
        has_several=has_several[codes],
        are_separate=are_separate,
        notes=notes + edit_notes + _near_twins(classes),
    )


def _empty_lists_note(count: int, are_separate: bool, unmarked_class: str) -> str:
    if are_separate:
        meaning = "saying that no label applies"
    else:
        meaning = f"the class {quoted(unmarked_class)}" if unmarked_class else "unlabelled"
    return f"{counted(count, 'row')} had an empty list of labels, or no mark, and counted as {meaning}."


def _matrix_of(label_sets: list[set[str]], classes: list[str]) -> sparse.csr_array:
    places = {name: place for place, name in enumerate(classes)}
    columns = np.array([places[name] for names in label_sets for name in sorted(names)], dtype=np.int32)
    starts = np.cumsum([0, *map(len, label_sets)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(label_sets), len(classes)))


def _edited(
    names: dict[str, str], merge: Mapping[str, str], leave_out: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """By `label_key`, the class of each label that stays; and a note on the merges."""
    final = _merged(names, merge)
    changes = [f"{quoted(name)} into {quoted(final[key])}" for key, name in names.items() if final[key] != name]
    unwanted = set(map(label_key, leave_out))
    kept = {key: name for key, name in final.items() if key not in unwanted and label_key(name) not in unwanted}
    return kept, [f"Merged {listed(changes)}."] if changes else []


def _commonest_spellings(uses: Counter[str]) -> tuple[dict[str, str], list[str]]:
    """Each class's name by its `label_key`, and a note if some are spelt in several ways."""
    variants: dict[str, list[str]] = {}
    for spelling, _ in uses.most_common():
        variants.setdefault(label_key(spelling), []).append(spelling)
    names = {key: found[0].strip() for key, found in variants.items()}
    mixed = [key for key, found in variants.items() if len(found) > 1]
    if not mixed:
        return names, []
    merged = [f"{quoted(*variants[key])} as {quoted(names[key])}" for key in mixed[:SHOWN]]
    more = f"; and those of {len(mixed) - SHOWN:,} more classes" if len(mixed) > SHOWN else ""
    return names, [f"Spellings that differ only in case or spaces were merged: {'; '.join(merged)}{more}."]


def _merged(names: dict[str, str], merge: Mapping[str, str]) -> dict[str, str]:
    targets = {label_key(old): new.strip() for old, new in merge.items()}
    if "" in targets.values():
        raise StclibError("A merged class needs a name. Give it one, or leave the classes out instead.")
    # A target spelt like a class that stays, or like an earlier target, is that class.
    spelt = {key: name for key, name in names.items() if key not in targets}
    final = dict(names)
    for key in names:
        if key in targets:
            final[key] = spelt.setdefault(label_key(targets[key]), targets[key])
    return final


def _near_twins(classes: list[str]) -> list[str]:
    """A note on labels such as `billing` and `billing.`, or `1` and `1.0`, which stay apart as typed."""
    seen: dict[str, str] = {}
    for label in classes:
        twin = seen.setdefault(re.sub(r"(?<=\d)\.0+$|[.,;。]$", "", label_key(label)), label)
        if twin != label:
            return [f"The labels {quoted(twin, label)} are separate classes. If they mean the same, merge them."]
    return []


def _check_known(labels: Collection[str], names: dict[str, str], action: str) -> None:
    if unknown := [label for label in labels if label_key(label) not in names]:
        raise StclibError(
            f"There is no class {quoted(*unknown)} to {action}. The classes are {quoted(*sorted(names.values()))}."
        )


def _check_id(column: str, distinct: int, filled: int, examples: list[str]) -> None:
    if looks_like_id(distinct, filled, examples):
        raise StclibError(
            f"The label column {quoted(column)} looks like an ID: it has {distinct:,} different values in "
            f"{filled:,} rows. {COLUMN_FIX}"
        )


def _check_limit(column: str, classes: int) -> None:
    if classes > limits.MAX_CLASSES:
        raise StclibError(
            f"The label column {quoted(column)} has {classes:,} classes; the limit is "
            f"{limits.MAX_CLASSES:,}. Merge or remove the rare ones. {COLUMN_FIX}"
        )


def check_classes(column: str, classes: tuple[str, ...], *, edited: bool) -> None:
    """Check the classes that still have documents. `edited`: the user merged or left out some."""
    _check_limit(column, len(classes))
    if len(classes) < 2:
        fix = "Merge or leave out fewer classes." if edited else f"Add documents of another class. {COLUMN_FIX}"
        raise StclibError(
            f"Classifying needs at least two classes, and column {quoted(column)} has only {quoted(*classes)}. {fix}"
        )


def _label_lists(spellings: list[str], *, are_joined: bool = False) -> list[list[str]]:
    """The labels that each cell lists, sorted, so that their order in the cell makes no difference."""
    written = [written_list(spelling) for spelling in spellings]
    plain = [spelling for spelling, labels in zip(spellings, written, strict=True) if labels is None]
    evidence = plain + [label for labels in written for label in labels or ()]
    separators = [mark for mark in (SEVERAL, *SEPARATORS) if _separates(mark, evidence)]
    if are_joined and _share_a_part(evidence):
        separators.append(SEVERAL)
    if not separators:
        separators = [mark for mark in WITHIN_NAMES if _separates(mark, evidence)][:1]
    pattern = "|".join(map(re.escape, separators))
    lists = []
    for spelling, labels in zip(spellings, written, strict=True):
        if labels is None:
            labels = re.split(pattern, spelling) if separators else [spelling]
        lists.append(labels)

    # A label is spelt within a combination as it is alone.
    names = {label_key(label): label.strip() for labels in sorted(lists, key=len, reverse=True) for label in labels}
    return [
        labels if len(labels) == 1 else sorted(names[key] for key in set(map(label_key, labels)) if key)
        for labels in lists
    ]


def _share_a_part(spellings: list[str]) -> bool:
    """Enough to put the parts of a joined class's name in order, though not to take them for labels."""
    lists = {tuple(map(label_key, spelling.split(SEVERAL))) for spelling in spellings}
    uses = Counter(label for labels in lists for label in set(labels))
    return any(uses[label] > 1 for labels in lists if len(labels) > 1 for label in labels)


def _separates(mark: str, spellings: list[str]) -> bool:
    """The comma of "Food, drink" is part of a name. A separator's pieces also stand alone, or change places."""
    if not any(mark in spelling for spelling in spellings):
        return False
    lists = {tuple(filter(None, map(label_key, spelling.split(mark)))) for spelling in spellings}
    combined = [labels for labels in lists if len(labels) > 1]
    alone = {labels[0] for labels in lists if len(labels) == 1}
    is_reordered = len({tuple(sorted(labels)) for labels in combined}) < len(combined)
    if is_reordered or mark in WITHIN_NAMES:
        return is_reordered
    if any(alone.issuperset(labels) for labels in combined):
        return True
    # In "sport|football" and "sport|tennis" each piece keeps to its own level.
    firsts = alone | {labels[0] for labels in combined}
    lasts = {labels[-1] for labels in combined}
    return mark != "," and not firsts.isdisjoint(lasts)
