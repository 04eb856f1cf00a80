"""The index of some texts, with meaning: each is encoded once, and its token vectors are summed by zone."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import regex

from stclib.cache import Cache
from stclib.data.corpus import TEXT_FIELDS
from stclib.data.strings import arrow_strings
from stclib.errors import StclibError
from stclib.features.meaning.encoder import MAX_CHARACTERS, MAX_TOKENS, Encoder, Tokens, load_encoder
from stclib.features.meaning.progress import report
from stclib.features.meaning.sources import ENGLISH, MULTILINGUAL, cautions
from stclib.features.text.index import Index, Vocabulary, ZoneSums
from stclib.features.text.indexing import build_index
from stclib.features.text.tokeniser import stems
from stclib.features.text.zones import MarkedText, mark_terms, zone_texts
from stclib.settings import TextOptions
from stclib.stop_lists import STOP_LISTS, likely_language
from stclib.threads import WORKERS, slices
from stclib.wording import counted

_LONGEST_WORD = 40
_LETTERS_A_TOKEN = 2.75
_MEASURED_TEXTS = 1_000


def index_texts(texts: pd.DataFrame, options: TextOptions, encoder: Encoder | None = None) -> Index:
    """Without `encoder`, the one that the options name is loaded, and downloaded if need be."""
    if options.meaning is None:
        return build_index(texts, options)
    encoder = encoder or load_encoder(options.meaning)
    documents = _documents(texts, options)
    vectors, slots = zone_sums(encoder, documents)
    if not np.isfinite(vectors.sum()):
        raise StclibError(
            f"The encoder {options.meaning} gives numbers that are not finite, so its weights may be damaged. "
            "Fetch it again, or choose another."
        )
    index = build_index(texts, options)
    unstemmed = build_index(texts, replace(options, stem=None, word_pairs=False)) if options.stem else index
    whole, plausible = _real_words(encoder, unstemmed.vocabulary, options.stem)
    language = language_warning(texts[list(TEXT_FIELDS)], options.meaning)
    notes = [language, *cautions(options.meaning, encoder.files), _cut_note(encoder, documents)]
    sums = ZoneSums(
        digest=encoder.digest,
        vectors=vectors,
        slots=slots,
        whole_words=whole,
        plausible_words=plausible,
        notes=tuple(note for note in notes if note),
    )
    return replace(index, meaning=sums)


def _cut_note(encoder: Encoder, documents: list[tuple[str, ...]]) -> str | None:
    """Of many texts an even sample is measured, so that those already encoded need not all be tokenised again."""
    step = max(1, math.ceil(len(documents) / _MEASURED_TEXTS))
    share = encoder.share_cut(documents[::step])
    if not share:
        return None
    amount = f"about {share:.0%}" if step > 1 else f"{share:.0%}"
    if share < 0.01:
        amount = "under 1%"
    return (
        f"The encoder reads a text's first {MAX_TOKENS} tokens, which cuts {amount} of the texts short. "
        "The words past that point still count as terms."
    )


def encoded_zones(text: MarkedText, first_terms: int | None) -> tuple[str, ...]:
    """What the encoder is given. It reads stop words and endings, but nothing past `first_terms`."""
    zones = text.zones
    if len(text.spans) == first_terms:
        last = text.spans[-1]
        zones = [*zones[: last.zone], zones[last.zone][: last.stop], *[""] * (3 - last.zone)]
    return tuple(map(_clipped, zones))


def _documents(texts: pd.DataFrame, options: TextOptions) -> list[tuple[str, ...]]:
    if options.first_terms:
        marked = (mark_terms(texts.iloc[number : number + 1], options) for number in range(len(texts)))
        return [encoded_zones(text, options.first_terms) for text in marked]
    title, abstract, body = (arrow_strings(texts[name]) for name in TEXT_FIELDS)
    zones = list(map(_clipped, zone_texts(title, abstract, body, options.strip_html).to_pylist()))
    return [tuple(zones[start : start + 4]) for start in range(0, len(zones), 4)]


def _clipped(text: str) -> str:
    return text.strip()[:MAX_CHARACTERS]


def _real_words(encoder: Encoder, terms: Vocabulary, stem: str | None) -> list[Vocabulary]:
    letters = pc.utf8_length(terms.terms).to_numpy()
    # Any number, and any one or two letters, is a token or nearly so.
    wanted = np.flatnonzero((letters <= _LONGEST_WORD) & terms.is_word & ~terms.matches("^([0-9]+|[0-9a-z]{1,2})$"))
    counts = encoder.token_counts(terms.names(wanted))
    letters = letters[wanted]
    is_plausible = (counts > 1) & (letters >= _LETTERS_A_TOKEN * counts)
    found = (terms.names(wanted[chosen]) for chosen in (counts == 1, is_plausible))
    return [Vocabulary.of(stems(words, stem) if stem else words) for words in found]


_KEPT_BYTES = 512 << 20
_DOCUMENTS_AT_ONCE = 4_000
_CHARACTERS_READ = 600  # about what fits the token limit: only the progress bar relies on it


# The latest texts' sums, so that a new split, label or stop list, or a restart after Stop, encodes nothing twice.
# They are views of the array that last held them, and so take no memory of their own while it is in use.
ENCODINGS: Cache[np.ndarray] = Cache(_KEPT_BYTES, size_of=lambda sums: sums.nbytes)


def zone_sums(encoder: Encoder, documents: Sequence[tuple[str, ...]]) -> tuple[np.ndarray, np.ndarray]:
    """A vector for each zone with text in each distinct document; and documents × 4, the vector's number or -1."""
    numbers: dict[tuple[str, ...], int] = {}
    places = [numbers.setdefault(zones, len(numbers)) for zones in documents]
    distinct = list(numbers)
    filled = np.array([[bool(text) for text in zones] for zones in distinct], bool).reshape(-1, 4)
    starts = np.append(0, np.cumsum(filled.sum(axis=1)))
    vectors = np.empty((starts[-1], encoder.width), np.float32)
    keys = [hashlib.blake2b(repr((encoder.digest, zones)).encode(), digest_size=16).digest() for zones in distinct]

    def fill(number: int, sums: np.ndarray) -> None:
        own = vectors[starts[number] : starts[number + 1]]
        own[:] = sums
        ENCODINGS.put(keys[number], own)

    missing = []
    for number in np.flatnonzero(filled.any(axis=1)).tolist():
        known = ENCODINGS.find(keys[number])
        if known is None:
            missing.append(number)
        else:
            fill(number, known)
    for place, sums in _encoded(encoder, [distinct[number] for number in missing]):
        fill(missing[place], sums[filled[missing[place]]])
    slots = np.where(filled, np.cumsum(filled).reshape(-1, 4) - 1, -1).astype(np.int32)
    return vectors, slots[places]


def _encoded(encoder: Encoder, documents: list[tuple[str, ...]]) -> Iterator[tuple[int, np.ndarray]]:
    """Each document's number and its four sums, the shortest first."""
    if not documents:
        return
    label = f"Encoding {counted(len(documents), 'text')}"
    report(label, 0)
    sizes = np.array([sum(map(len, zones)) for zones in documents])
    efforts = np.minimum(sizes, _CHARACTERS_READ)
    order = np.argsort(sizes, kind="stable")
    done = 0
    total = efforts.sum()
    pool = ThreadPoolExecutor(WORKERS)
    try:
        for part in slices(len(order), _DOCUMENTS_AT_ONCE):
            tokens = encoder.tokenise([documents[number] for number in order[part]])
            batches = _batches(tokens, encoder.batch_tokens)
            given = ([tokens[place] for place in batch] for batch in batches)
            for batch, sums in zip(batches, pool.map(partial(_sums, encoder), given), strict=True):
                numbers = order[part][batch]
                yield from zip(numbers.tolist(), sums, strict=True)
                done += efforts[numbers].sum()
                report(label, float(done / total))
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(tokens: list[Tokens], most_tokens: int) -> list[np.ndarray]:
    """Places of texts with the same number of tokens."""
    lengths = np.array([len(each.ids) for each in tokens])
    batches = []
    for length in np.unique(lengths).tolist():
        places = np.flatnonzero(lengths == length)
        batches += [places[part] for part in slices(len(places), most_tokens // max(1, length))]
    return batches


def _sums(encoder: Encoder, batch: list[Tokens]) -> np.ndarray:
    ids, zones = map(np.array, zip(*batch, strict=True))
    in_zone = zones[:, None, :] == np.arange(4)[:, None]
    return np.einsum("dzt,dtw->dzw", in_zone.astype(np.float32), encoder.token_vectors(ids))


_SAMPLED_TEXTS = 300
_SAMPLED_CHARACTERS = 300
_FOREIGN_LETTERS = 0.015  # English stays far below this share of letters outside A to Z
_ENGLISH_WORDS = 0.06  # even headlines have more of their words in the English stop list


def is_english(texts: pd.DataFrame) -> bool | None:
    """None where there is no sign either way, as in lists of keywords."""
    sample = texts.iloc[:: max(1, len(texts) // _SAMPLED_TEXTS)]
    text = " ".join(cell[:_SAMPLED_CHARACTERS] for cell in sample.to_numpy().ravel()).lower()
    letters = len(regex.findall(r"\p{L}", text))
    foreign = len(regex.findall(r"[^\P{L}a-z]", text))
    if foreign > _FOREIGN_LETTERS * letters:
        return False
    words = regex.findall(r"\p{L}{2,}", text)
    language = likely_language(text)
    listed = set(STOP_LISTS[language])
    if sum(word in listed for word in words) <= _ENGLISH_WORDS * len(words):
        return None
    return language == "english"


def language_warning(texts: pd.DataFrame, encoder: str | None) -> str | None:
    if encoder == ENGLISH and is_english(texts) is False:
        return f"These texts do not look English, and the encoder knows only English. Use {MULTILINGUAL}."
    return None
