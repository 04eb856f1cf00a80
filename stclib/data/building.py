"""A table and its columns' roles, as a Corpus."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from stclib.data.columns import column_notes
from stclib.data.corpus import TEXT_FIELDS, Columns, Corpus, LabelClass
from stclib.data.formats import limits
from stclib.data.formats.table import Table, are_blank, column_names, repeated
from stclib.data.labels import JOINED, SEPARATE, FoundLabels, check_classes, read_labels
from stclib.data.markers import SAMPLE_ROWS, find_cuts, without
from stclib.data.named_classes import with_named_classes
from stclib.data.placeholders import placeholder_labels, placeholder_note, withheld_labels, without_placeholder_texts
from stclib.data.splitting.given_split import are_test_rows, read_split, with_draws
from stclib.data.splitting.groups import group_codes
from stclib.data.strings import EMOJI, arrow_strings, string_buffers
from stclib.data.times import read_times
from stclib.errors import StclibError
from stclib.threads import slices
from stclib.wording import counted, quoted, where

CLOSERS = r"""["'”’」』）)]*"""
# A full stop after an initial, a dotted abbreviation or a form of address ends no sentence.
ABBREVIATION = r"\b(?:(?:\pL\.){2,}|\p{Lu}\.|(?:Mr|Mrs|Ms|Dr|Prof|St|vs)\.)"
SENTENCE = rf"(?:{ABBREVIATION}[ \t]|[^\n])*?(?:[。！？।]+{CLOSERS}|[.!?]+{CLOSERS}(?:[ \t]|$)|\n|$)"
TITLE_PATTERNS = {"first-line": r"[^\n]*", "first-sentence": SENTENCE}

HTML = (
    r"(?i)</[a-z][a-z0-9]*>|<(?:br|hr|p|div|li|img|a|span)(?:\s[^<>]*)?/?>|&(?:nbsp|amp|quot|lt|gt|#\d+|#x[0-9a-f]+);"
)
HTML_NOTE = f"Many texts hold HTML, whose tags count as words unless you remove them{where('Corpus', '--strip-html')}."


def texts_of(table: Table, columns: Columns, title_from: str | None = None) -> pd.DataFrame:
    """The title, abstract and body of every row of the table."""
    texts = dict.fromkeys(TEXT_FIELDS, repeated("", len(table)))
    texts |= {field: _text_column(table, name) for field, name in columns.texts.items()}
    if title_from:
        used = list(columns.texts) or ["body"]
        if columns.title and len(used) > 1:
            raise StclibError(
                f"{table.name} already has its titles in column {quoted(columns.title)}. Take the title "
                "from the text only when there is no title column, or choose none."
            )
        rest_field = "abstract" if used == ["abstract"] else "body"
        texts["title"], texts[rest_field] = _split_off_titles(texts[used[-1]], title_from)
    return pd.DataFrame(texts, copy=False)


def _text_column(table: Table, name: str) -> pd.Series:
    cells = table.frame[name]
    # Most columns have no overlong cell and no carriage return, which their bytes show more quickly.
    offsets, data = string_buffers(arrow_strings(cells))
    if np.diff(offsets).max(initial=0) > limits.MAX_TEXT_CHARACTERS:
        too_long = (cells.str.len() > limits.MAX_TEXT_CHARACTERS).to_numpy()
        if too_long.any():
            raise limits.text_too_long(table.name, table.describe_rows(too_long))
    has_returns = any(b"\r" in bytes(data[block]) for block in slices(len(data), 2**20))
    return cells.str.replace(r"\r\n?", "\n", regex=True) if has_returns else cells


def build_corpus(
    table: Table,
    columns: Columns,
    *,
    title_from: str | None = None,
    merge: Mapping[str, str] | None = None,
    leave_out: Collection[str] = (),
    classes: Collection[LabelClass] = (),
    several_labels: str | None = None,
    near_copies: bool = True,
    keep_markers: bool = False,
    keep_placeholders: bool = False,
    withheld: np.ndarray | None = None,
) -> Corpus:
    """The options are those of `read_corpus`, with `classes` already parsed.

    `withheld` marks rows to set aside. It also says that the labels are being edited, so may be few as yet,
    and hold no placeholders any more.
    """
    is_being_labelled = withheld is not None
    merge = {str(old): str(new) for old, new in (merge or {}).items()}
    leave_out = [leave_out] if isinstance(leave_out, str) else list(map(str, leave_out))
    named = [each.name for each in classes]
    if several_labels not in (None, JOINED, SEPARATE):
        raise StclibError(f'Several labels on a text are "joined" or "separate", not {quoted(str(several_labels))}.')
    emptied, placeholders = (table, {}) if keep_placeholders else without_placeholder_texts(table, columns)
    texts = texts_of(emptied, columns, title_from)
    notes = [*table.notes, *column_notes(table, columns), *placeholders.values()]
    is_header = _repeat_header(table, columns)
    faults = {"no text": are_blank(texts), "repeats the header": is_header}
    if withheld is not None:
        faults["set aside by you"] = withheld
    is_usable = ~np.any(list(faults.values()), axis=0)

    found = None
    if columns.label:
        cells, withheld_notes = _label_cells(table, columns, is_header)
        notes += withheld_notes
        if not (is_being_labelled or keep_placeholders):
            is_placeholder = placeholder_labels(table, columns.label) & (cells != "").to_numpy()
            if is_placeholder.any():
                placeholders[columns.label] = placeholder_note(cells[is_placeholder])
                notes.append(placeholders[columns.label])
                cells = cells.mask(is_placeholder, "")
        if not are_blank(cells.to_frame()).all():
            found = read_labels(
                cells,
                merge,
                leave_out,
                named=named,
                several_labels=several_labels,
                unmarked_class=table.unmarked_class if columns.label == table.stated_label else "",
                strict=not is_being_labelled,
            )
    if found and not (found.names or leave_out):  # only empty lists
        found = None
    if found and is_being_labelled and len(np.unique(found.matrix[is_usable].indices)) < 2:
        found = None  # until a second class has a label
    if found:
        notes += [*found.notes, *_several_labels_notes(table, found)]
        faults["no label"] = ~found.is_labelled
        faults["class left out"] = found.is_left_out
    elif not is_being_labelled:
        if merge or leave_out:
            raise StclibError(f"{table.name} has no labels to merge or leave out. Choose a label column first.")
        if columns.label:
            notes.append(f"The corpus has no labels: column {quoted(columns.label)} holds none.")
        if several_labels == SEPARATE and named:
            notes.append("From class names alone, each text gets one label. It can get several once some are labelled.")

    is_document, set_aside, set_aside_notes = _set_aside(table, faults)
    notes += set_aside_notes
    notes += _check_texts(table.name, texts if is_document.all() else texts[is_document])

    names: tuple[str, ...] = ()
    label_matrix = sparse.csr_array((len(table), 0), dtype=bool)
    if found:
        names, label_matrix = _labels_of_documents(found, is_document)
        every_name = tuple(dict.fromkeys([*names, *named]))
        check_classes(str(columns.label), every_name, edited=bool(merge or leave_out))
    is_unlabelled = is_usable & faults["no label"] if found else is_document
    is_test, unlabelled_tests = None, np.zeros(0, int)
    if columns.split:
        unlabelled_tests = np.flatnonzero(is_unlabelled & are_test_rows(table, columns.split))
        is_test, split_notes = read_split(table, columns.split, is_document)
        notes += split_notes

    corpus = Corpus(
        name=table.name,
        texts=texts,
        rows=table.rows,
        extra=table.frame[[name for name in table.frame if name not in columns.used_up]],
        classes=tuple(map(LabelClass, names)),
        label_matrix=label_matrix,
        is_labelled=is_document & bool(found),
        has_separate_labels=found.are_separate if found else several_labels == SEPARATE,
        unlabelled=np.flatnonzero(is_unlabelled),
        is_test=is_test,
        unlabelled_tests=unlabelled_tests,
        group_codes=group_codes(table.frame[columns.group]) if columns.group else None,
        times=read_times(table.frame[columns.time]) if columns.time else None,
        near_copies=near_copies,
        columns=columns,
        title_from=title_from,
        placeholder_columns=tuple(placeholders),
        set_aside=set_aside,
        notes=tuple(notes),
    )
    corpus = with_draws(corpus if keep_markers else _without_markers(corpus, table))
    return with_named_classes(corpus, classes, merge, leave_out)


def _without_markers(corpus: Corpus, table: Table) -> Corpus:
    rows = corpus.documents
    if len(rows) > SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, SAMPLE_ROWS, replace=False))
    names = [tuple(corpus.labels[code] for code in codes) for codes in corpus.label_matrix[rows].tolil().rows]
    if corpus.has_labels and not corpus.has_separate_labels:  # a marker may name the class as it was before a merge
        cells = table.frame[corpus.columns.label].iloc[rows]
        names = [(*own, cell) for own, cell in zip(names, cells, strict=True)]
    cuts, notes = find_cuts(corpus.texts.iloc[rows], names)
    return replace(corpus, texts=without(corpus.texts, cuts), cuts=cuts, notes=(*corpus.notes, *notes))


def _label_cells(table: Table, columns: Columns, is_header: np.ndarray) -> tuple[pd.Series, list[str]]:
    """The label column without a test set's stand-ins and repeated headers, and a note on the former."""
    cells = table.frame[columns.label]
    is_stand_in = withheld_labels(table, columns, is_data=~is_header)
    notes = []
    if is_stand_in.any():
        rows = counted(int(is_stand_in.sum()), "row")
        label = quoted(cells[is_stand_in].iloc[0])
        notes.append(f"The label {label} was taken as a placeholder, so its {rows} got no class.")
    is_no_label = is_stand_in | is_header
    if is_no_label.any():
        cells = cells.mask(is_no_label, "")
    return cells, notes


def _labels_of_documents(found: FoundLabels, is_document: np.ndarray) -> tuple[tuple[str, ...], sparse.csr_array]:
    """The classes that some document has, and the matrix of those, with the other rows left empty."""
    sizes = np.diff(found.matrix.indptr)
    columns, present = pd.factorize(found.matrix.indices[np.repeat(is_document, sizes)], sort=True)
    starts = np.concatenate([[0], np.cumsum(sizes * is_document)]).astype(np.int32)
    marks = np.ones(len(columns), bool)
    matrix = sparse.csr_array((marks, columns.astype(np.int32), starts), shape=(len(sizes), len(present)))
    return tuple(found.names[code] for code in present), matrix


def _several_labels_notes(table: Table, found: FoundLabels) -> list[str]:
    if not found.has_several.any():
        return []
    rows = f"{counted(int(found.has_several.sum()), 'row')} had several labels"
    if found.are_separate:
        return [f"{rows}, so each label is a yes-or-no question of its own."]
    return [f"{rows} ({table.describe_rows(found.has_several)}). Each combination is a class of its own."]


def _repeat_header(table: Table, columns: Columns) -> np.ndarray:
    """Files joined end to end keep their header rows."""
    names = [name for name in (columns.label, *columns.texts.values()) if name]
    headings = [*table.frame, *("\ufeff" + name for name in names)]
    if len(names) < 2 or not all(table.frame[name].isin(headings).any() for name in names):
        return np.zeros(len(table), dtype=bool)
    repeats = np.all([table.frame[name].isin([name, "\ufeff" + name]).to_numpy() for name in names], axis=0)
    shuffled = ~repeats & np.all([table.frame[name].isin(list(table.frame)).to_numpy() for name in names], axis=0)
    if any(table.frame.iloc[row].is_unique for row in np.flatnonzero(shuffled)[:100]):
        raise StclibError(
            f"{table.name} repeats its header with the columns in another order ({table.describe_rows(shuffled)}). "
            "Give the parts as separate files, which are matched by column name."
        )
    return repeats


def _set_aside(table: Table, faults: dict[str, np.ndarray]) -> tuple[np.ndarray, pd.DataFrame, list[str]]:
    """A mask of the rows without a fault; the others, each with its first fault as the reason; and notes on those."""
    is_filled = ~are_blank(table.frame.drop(columns=table.added_columns))
    kept = is_filled.copy()
    reasons = np.zeros(len(table), dtype=np.int8)
    notes = []
    for number, (reason, fault) in enumerate(faults.items()):
        hit = kept & fault
        if hit.any():
            notes.append(f"{counted(int(hit.sum()), 'row')} set aside ({reason}): {table.describe_rows(hit)}.")
            reasons[hit] = number
            kept &= ~hit
    if not kept.any():
        raise StclibError(
            f"No row of {table.name} is left to use. {' '.join(notes)} "
            "Check which columns were chosen, and which classes are left out."
        )

    aside = is_filled & ~kept
    cells = table.frame[aside].reset_index(drop=True)
    cells.columns = column_names(["row", "reason", *cells.columns])[2:]
    why = pd.Series(pa.array(list(faults)).take(reasons[aside]), dtype="str")
    return kept, pd.concat([pd.DataFrame({"row": table.rows[aside], "reason": why}), cells], axis=1), notes


def _check_texts(name: str, texts: pd.DataFrame) -> list[str]:
    """Refuses texts without any word, and gives a note if they are full of HTML."""
    word = regex.compile(rf"(?V1)[\p{{L}}\p{{N}}{EMOJI}]")
    if not any(word.search(text) for row in texts.itertuples(index=False) for text in row):
        raise StclibError(
            f"No text in {name} holds a word, only punctuation or symbols. "
            f"Choose the column that holds the text{where('Corpus', '--body-column')}."
        )
    return [HTML_NOTE] if is_full_of_html(texts) else []


def is_full_of_html(texts: pd.DataFrame) -> bool:
    """Whether a fifth of the texts hold some, judged on up to 500 of them."""
    sample = texts.iloc[:: 1 + len(texts) // 500]
    has_html = np.any([sample[name].str.contains(HTML).to_numpy() for name in sample], axis=0)
    return len(sample) > 0 and bool(has_html.sum() * 5 >= len(sample))


def _split_off_titles(texts: pd.Series, title_from: str) -> tuple[pd.Series, pd.Series]:
    """Each text's title, and the rest of it."""
    if title_from not in TITLE_PATTERNS:
        raise StclibError(f'A title can come from "first-line" or "first-sentence", not "{title_from}".')
    pattern = rf"(?s)^(?P<title>{TITLE_PATTERNS[title_from]})"
    cells = pc.utf8_ltrim_whitespace(pa.array(texts))
    titles = pc.struct_field(pc.extract_regex(cells, pattern), "title")
    rest = pc.replace_substring_regex(cells, pattern, "", max_replacements=1)
    return (
        pd.Series(pc.utf8_trim_whitespace(titles), dtype="str"),
        pd.Series(pc.utf8_ltrim_whitespace(rest), dtype="str"),
    )
