"""A sentence encoder on ONNX Runtime: zones in, a vector for each token out."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stclib.errors import StclibError
from stclib.features.meaning import sources
from stclib.features.meaning.sources import HOST, MENU, Files

MAX_TOKENS = 128
MAX_CHARACTERS = 20 * MAX_TOKENS  # of a zone: the rest would be tokenised only to be cut
_BATCH_TOKENS = 1024  # larger batches fall out of the processor's cache
_PROBES = ("the cat sat on the mat", "interest rates rose again last year, the central bank said")


class Tokens(NamedTuple):
    ids: np.ndarray
    zones: np.ndarray  # the marks that open and close a text belong to its first and last zone


class Encoder:
    def __init__(self, files: Files, digest: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.files = files
        self.digest = digest
        self._tokeniser = Tokenizer.from_file(str(files.tokeniser))
        self._tokeniser.no_padding()
        self._tokeniser.enable_truncation(MAX_TOKENS)
        onnxruntime.disable_telemetry_events()  # for a program that imported it before stclib
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each core is quicker than every core on one batch
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(files.graph, options, providers=["CPUExecutionProvider"])
        self._inputs = {
            entry.name: np.int32 if "32" in entry.type else np.int64 for entry in self._session.get_inputs()
        }
        self._output = self._session.get_outputs()[0].name

        probes = [tokens.ids for tokens in self.tokenise([[text] for text in _PROBES])]
        pair = np.array([ids[: min(map(len, probes))] for ids in probes])
        alone = self.token_vectors(pair[:1])
        if alone.shape[:-1] != pair[:1].shape:
            raise ValueError("its first output is not a vector for each token")
        self.width = alone.shape[2]
        # Dynamic quantisation scales a batch as a whole, so such a model is given one text at a time.
        is_steady = np.allclose(self.token_vectors(pair)[:1], alone, atol=1e-4)
        self.batch_tokens = _BATCH_TOKENS if is_steady else 1

    def tokenise(self, documents: Sequence[Sequence[str]]) -> list[Tokens]:
        """Each document is its zones, of which one at least has text."""
        encodings = self._tokeniser.encode_batch([_joined(zones) for zones in documents])
        found = []
        for zones, encoding in zip(documents, encodings, strict=True):
            ends = np.array([end for _, end in encoding.offsets], np.int32)
            filled = np.array([number for number, text in enumerate(zones) if text], np.int8)
            # A mark's end is 0, so the closing one takes the end of the token before it.
            places = np.searchsorted(_zone_ends(zones), np.maximum.accumulate(ends))
            found.append(Tokens(np.array(encoding.ids, np.int32), filled.take(places, mode="clip")))
        return found

    def share_cut(self, documents: Sequence[Sequence[str]]) -> float:
        """The share of these documents that run past the last token read."""
        encodings = self._tokeniser.encode_batch([_joined(zones) for zones in documents])
        return sum(bool(encoding.overflowing) for encoding in encodings) / max(1, len(encodings))

    def token_vectors(self, ids: np.ndarray) -> np.ndarray:
        """Texts × tokens × width. The texts have one length, so no padding is computed or can change a vector."""
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        feed = {name: given[name].astype(kind) for name, kind in self._inputs.items()}
        return self._session.run([self._output], feed)[0].astype(np.float32, copy=False)

    def token_places(self, zones: Sequence[str]) -> tuple[Tokens, np.ndarray]:
        """One document's tokens, and where each starts and stops within its zone. A mark covers nothing."""
        [tokens] = self.tokenise([zones])
        starts = np.array([0, *accumulate(len(text) + bool(text) for text in zones)])
        offsets = np.array(self._tokeniser.encode(_joined(zones)).offsets).reshape(-1, 2)
        return tokens, np.maximum(0, offsets - starts[tokens.zones, None])

    def token_counts(self, words: list[str]) -> np.ndarray:
        """How many tokens spell each word; 0 if the encoder lacks one of its characters."""
        unknown = {self._tokeniser.token_to_id(name) for name in ("[UNK]", "<unk>")}
        space = self._tokeniser.token_to_id("▁")
        spelt = (self._tokeniser.encode(word, add_special_tokens=False).ids for word in words)
        return np.array([sum(token != space for token in ids) * unknown.isdisjoint(ids) for ids in spelt], int)


def load_encoder(name: str, *, digest: str | None = None, asked: bool = True) -> Encoder:
    """Naming an encoder is asking for it; a model file's naming one is not, and nor is a visitor's.

    With `digest`, any other encoder is refused before it is run.
    """
    sources.require_extra()
    files = sources.files_at_hand(name)
    if files is None:
        if HOST.is_serving() or not asked:
            raise StclibError(_missing(name))
        files = sources.download(name)
    try:
        found = _digest(_stamped(files))
        if digest in (None, found):
            return _encoder(files, found)
    except Exception as error:  # both libraries raise bare exceptions
        raise StclibError(f"{name} cannot be run as a sentence encoder: {sources.cause_of(error)}") from error
    raise StclibError(
        f"This model was trained with another encoder than the one at {name}: its digest is {str(digest)[:12]}, "
        f"and this one's is {found[:12]}. Use the encoder that it was trained with, or train it again."
    )


def _missing(name: str) -> str:
    size = f" ({MENU[name].megabytes} MB)" if name in MENU else ""
    advice = (
        "Choose it under Meaning in the sidebar to download it."
        if HOST.is_serving()
        else "Name it, or its folder, to use it: `stclib predict --meaning NAME` or `load_model(path, meaning=NAME)`."
    )
    return f"The encoder {name}{size} is not on this machine. {advice}"


def _joined(zones: Sequence[str]) -> str:
    return " ".join(filter(None, zones))


def _zone_ends(zones: Sequence[str]) -> list[int]:
    """Where each zone that has text ends in the joined text."""
    return [end - 1 for end in accumulate(len(text) + 1 for text in zones if text)]


def _stamped(files: Files) -> tuple[tuple[Path, int, int], ...]:
    """Some exporters keep the weights in a file beside the graph."""
    paths = [files.tokeniser, *sorted(files.graph.parent.glob(f"{files.graph.name}*"))]
    return tuple((path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in paths)


@lru_cache(8)
def _digest(stamped: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, *_ in stamped:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


_encoder = lru_cache(2)(Encoder)
