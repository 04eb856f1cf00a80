"""Groups, such as threads, customers or patients, whose rows stay on one side of a split."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from stclib.data.formats.names import exact_role, name_list, words_of

# Earlier words win.
_GROUP_WORDS = name_list("""
    group thread conversation dialogue dialog chat session ticket case incident issue complaint call
    interview patient participant respondent subject customer client account user username member
    student person speaker author reviewer requester reporter sender from email document doc article
    parent 工单 会话 客户 用户 患者 作者 vorgang kunde kundennummer cliente usuario paciente utilisateur
""")
_ID_WORDS = name_list("id uid uuid guid no nr number num key ref reference 编号 号")
_NAME_WORDS = name_list("name email address mail code hash handle screen")
# What a text is filed under or who handles it. New texts come from the same ones.
_SEGMENT_WORDS = name_list("""
    agent assignee owner annotator rater team channel status priority brand form country language locale
    region source project repo store site product app version batch fold year month week day
""")
_ID_VALUE = r"[A-Za-z]{1,8}[-_#]?\d{3,}|[0-9a-fA-F-]{16,}"
_NO_GROUP = ("", "-", "?", "n/a", "na", "nan", "none", "null", "unknown", "anonymous", "guest", "[deleted]")
_FEWEST_GROUPS = 8  # a handful of values is a segment
_LARGEST_GROUP = 0.25  # as a share of the rows
_LEAST_REPEATS = 0.05
_UNNAMED_GROUP_ROWS = 20  # on average
_LEAST_AGREEMENT = 0.7


def group_codes(cells: pd.Series) -> np.ndarray:
    """A number for each value, apart from case and outer spaces. A cell that names no group is alone in its own."""
    codes, values = pd.factorize(cells)
    tidy = pd.Series(values, dtype="str").str.strip().str.lower().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    is_alone = tidy.isin(_NO_GROUP).to_numpy()[codes]
    return pd.factorize(np.where(is_alone, -1 - np.arange(len(codes)), pd.factorize(tidy)[0][codes]))[0]


def guess_group_column(frame: pd.DataFrame, free: Iterable[str], label: str | None) -> str | None:
    """A column of many small groups, which its name or else its agreement with the labels shows to be such."""
    ranks = {name: rank for name in free if (rank := _rank(name, frame[name])) is not None}
    if not ranks:
        return None
    labels = None if label is None else frame[label].where(frame[label] != "")
    best, best_codes = None, None
    for name in sorted(ranks, key=ranks.__getitem__):
        codes = group_codes(frame[name])
        if not _could_be_groups(codes, labels, is_named=ranks[name] < len(_GROUP_WORDS)):
            continue
        if best_codes is None or (ranks[name] < len(_GROUP_WORDS) and _holds_whole(codes, best_codes)):
            best, best_codes = name, codes
    return best


def _rank(name: str, cells: pd.Series) -> int | None:
    """The place of the name's word among `_GROUP_WORDS`; one past them for any other identifier."""
    words = words_of(name)
    if len(words) == 1:  # "threadid" and "客户编号"
        stems = [words[0].removesuffix(ending) for ending in ("id", "编号", "号") if words[0].endswith(ending)]
        words = next(([stem, "id"] for stem in stems if stem in _GROUP_WORDS), words)
    is_id = any(word in _ID_WORDS for word in words)
    topic = [word for word in words if word not in _ID_WORDS + _NAME_WORDS or words == ["email"]]
    if name.startswith("_"):  # a tool's own, such as the annotator's session
        return None
    if any(word in _SEGMENT_WORDS or exact_role(word) == "label" or word.endswith("category") for word in topic):
        return None
    if topic and topic[-1] in _GROUP_WORDS:
        is_vague = topic[-1] in ("group", "subject", "issue", "case", "complaint", "account")  # or a kind of them
        if is_id or not is_vague or topic == ["group"] or _look_like_ids(cells):
            return _GROUP_WORDS.index(topic[-1])
    return len(_GROUP_WORDS) if is_id or _look_like_ids(cells) else None


def _look_like_ids(cells: pd.Series) -> bool:
    sample = cells.iloc[:: 1 + len(cells) // 200]
    return bool(sample.str.fullmatch(_ID_VALUE).mean() > 0.8)


def _could_be_groups(codes: np.ndarray, labels: pd.Series | None, *, is_named: bool) -> bool:
    sizes = np.bincount(codes)
    repeats = len(codes) - len(sizes)
    if len(sizes) < _FEWEST_GROUPS or repeats < _LEAST_REPEATS * len(codes):
        return False
    if sizes.max() > _LARGEST_GROUP * len(codes):
        # One value fills most of the column, or the others are blanks around a handful.
        return False
    if (sizes > 1).sum() < _FEWEST_GROUPS and repeats > _LARGEST_GROUP * len(codes):
        return False
    if labels is None:
        return is_named
    agreement, chance = _agreement(codes, labels)
    if len(sizes) < 2 * labels.nunique() and agreement > _LEAST_AGREEMENT:  # the classes, under another name
        return False
    is_telling = agreement - chance >= _LEAST_AGREEMENT * (1 - chance)
    return is_named or (is_telling and len(codes) <= _UNNAMED_GROUP_ROWS * len(sizes))


def _agreement(codes: np.ndarray, labels: pd.Series) -> tuple[float, float]:
    """How often a row has the label of the row before it in its group, and how often any two rows agree."""
    classes = pd.factorize(labels)[0]
    rows = np.flatnonzero(classes >= 0)
    rows = rows[np.argsort(codes[rows], kind="stable")]
    follows = np.diff(codes[rows]) == 0
    if not follows.any():
        return 0.0, 0.5
    shares = np.bincount(classes[rows]) / len(rows)
    return float(np.mean(np.diff(classes[rows])[follows] == 0)), float(np.square(shares).sum())


def _holds_whole(outer: np.ndarray, inner: np.ndarray) -> bool:
    """Whether nearly every inner group lies within one outer group, as a ticket does within its customer."""
    pairs = len(np.unique(inner * (outer.max() + 1) + outer))
    return bool(outer.max() < inner.max() and pairs <= 1.02 * (inner.max() + 1))
