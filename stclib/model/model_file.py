"""The model file: a zip of one JSON header and plain NumPy arrays. Nothing in it is ever unpickled."""

import io
import json
import zipfile
import zlib
from collections import Counter
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from stclib.data.formats.limits import MAX_UNPACKED_BYTES
from stclib.errors import StclibError
from stclib.features.meaning.encoder import load_encoder
from stclib.features.text.accents import NO_ACCENTS, Accents
from stclib.features.text.index import PIECED_CHARACTERS, Vocabulary
from stclib.features.text.tokeniser import TOKENISERS
from stclib.features.weighting.evidence import Evidence
from stclib.features.weighting.space import Meaning, Space, Subwords, Words
from stclib.files import check_format, read_bytes
from stclib.model.classifiers import Linear, Rule
from stclib.model.confidence.calibration import MAX_POWER, Calibration, LazyCalibration, Temperature
from stclib.model.model import Model
from stclib.model.thresholds import Sigmoid
from stclib.model.training import own_centroids
from stclib.settings import Settings, from_version_2

FILE_FORMAT = "stclib-model"
FILE_VERSION = 3
HEADER = "model.json"

_SPARSE_PARTS = ("data", "indices", "indptr")
_EVIDENCE_LISTS = tuple(field.name for field in fields(Evidence))
_HELD_OUT_ARRAYS = ("probability", "confidence", "right", "cosines")
_SINCE_VERSION_3 = {"rare": -1, "is_latest": 0}  # more of those, with their value in an earlier model
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, OSError)


def model_bytes(model: Model) -> bytes:
    space = model.space
    header: dict[str, Any] = {
        "format": FILE_FORMAT,
        "version": FILE_VERSION,
        "settings": model.settings.to_dict(),
        "labels": model.labels,
        "rule": model.linear.rule,
        "reading": model.reading,
        "tokeniser": model.tokeniser,
        "pystemmer": model.pystemmer,
        "calibration": None,
        "terms": space.vocabulary.names(),
        "restores_accents": len(space.accents.bare) > 0,
    }
    arrays = {
        "mean_zone_lengths": space.mean_zone_lengths,
        "term_weights": space.weights,
        "coefficients": model.linear.coefficients,
        "intercepts": model.linear.intercepts,
    }
    if space.evidence is not None:
        for name in _EVIDENCE_LISTS:
            header[name] = getattr(space.evidence, name).names()
    if space.subwords is not None:
        header["pieces"] = space.subwords.pieces.names()
        header["dropped"] = space.subwords.dropped.names()
        header["cuts_long_words"] = space.subwords.max_characters is not None
        arrays["piece_weights"] = space.subwords.weights
    if space.meaning is not None:
        header["encoder"] = {"digest": space.meaning.digest, "width": space.meaning.width}
    if model.calibration.is_possible:
        calibration = model.calibration()
        header["calibration"] = {
            "temperature": calibration.temperature._asdict(),
            "held_out": len(calibration.right),
            "is_biased": calibration.is_biased,
            "rare_classes": calibration.rare_classes,
        }
        arrays["class_shares"] = calibration.class_shares
        for name in (*_HELD_OUT_ARRAYS, *_SINCE_VERSION_3):
            arrays[f"held_out_{name}"] = getattr(calibration, name)
        if own_centroids(model.linear, model.settings) is None:
            arrays["centroids"] = calibration.centroids.coefficients
    return _zip(header, arrays)


def _zip(header: dict[str, Any], arrays: dict[str, Any]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo carries no date, so the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(HEADER), json.dumps(header), zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            parts = {name: array}
            if sparse.issparse(array):
                parts = {f"{name}_{part}": getattr(array, part) for part in _SPARSE_PARTS}
            for member, values in parts.items():
                content = io.BytesIO()
                np.save(content, np.ascontiguousarray(values), allow_pickle=False)
                archive.writestr(zipfile.ZipInfo(f"{member}.npy"), content.getbuffer(), zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def load_model(source: str | Path | IO[bytes], *, meaning: str | Path | None = None) -> Model:
    """Open a file that `stclib train`, the dashboard or `Model.save` wrote.

    Parameters
    ----------
    source : the file's path, or the file opened in binary
    meaning : the model's encoder, to fetch it or to say where its folder now is. A file never starts a download

    Examples
    --------
    >>> import pathlib, tempfile, stclib
    >>> model = stclib.Experiment(stclib.read_corpus("sample_data/news_en.csv")).train()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     model.save(pathlib.Path(folder, "news.stclib"))
    ...     stclib.load_model(pathlib.Path(folder, "news.stclib")).labels == model.labels
    True
    """
    data = read_bytes(source, MAX_UNPACKED_BYTES)
    if not data.startswith(b"PK"):
        raise StclibError("This is not an stclib model file. Make one with `stclib train`.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as members:
            model = _read_model(_Archive(members))
    except StclibError:
        raise
    except _DAMAGE as error:
        raise StclibError(f"This model file is truncated or damaged ({error}). Save it again.") from error
    if meaning is None or model.space.meaning is None:
        return model
    load_encoder(str(meaning), digest=model.space.meaning.digest)
    return replace(model, settings=model.settings.replace(meaning=str(meaning)))


def _migrated(header: dict[str, Any]) -> dict[str, Any]:
    """With the entries that an earlier version lacks. Version 1 has no lists of evidence words either."""
    if header["version"] < 2:
        header |= {"tokeniser": 1, "pystemmer": "", "calibration": None, "cuts_long_words": False}
    if header["version"] < 3:
        header |= {"settings": from_version_2(header["settings"]), "rule": Rule.ONE, "restores_accents": False}
        if header["calibration"]:
            header["calibration"] |= {"rare_classes": []}
    return header


class _Archive:
    """Checks what it hands out, and raises ValueError, KeyError or TypeError for damage."""

    def __init__(self, members: zipfile.ZipFile) -> None:
        if sum(member.file_size for member in members.infolist()) > MAX_UNPACKED_BYTES:
            raise StclibError("This model file unpacks to more than 1 GB, the limit.")
        self._members = members
        try:
            header: Any = json.loads(members.read(HEADER)) if HEADER in members.namelist() else None
        except RecursionError:
            raise ValueError(f"its {HEADER} is nested far more deeply than any model's") from None
        check_format(header, FILE_FORMAT, FILE_VERSION, "model")
        self.header = _migrated(header)

    def names(self, key: str) -> list[str]:
        names = self.header[key]
        if not isinstance(names, list) or set(map(type, names)) - {str}:
            raise ValueError(f"its {key} are not a list of strings")
        if len(set(names)) < len(names):
            repeated = next(name for name, count in Counter(names).items() if count > 1)
            raise ValueError(f"{repeated[:40]!r} is repeated among its {key}")
        return names

    def vocabulary(self, key: str) -> Vocabulary:
        return Vocabulary.of(self.names(key))

    def array(self, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """Viewed in place, so that a false header cannot claim memory."""
        content = self._members.read(f"{name}.npy")
        stream = io.BytesIO(content)
        np.lib.format.read_magic(stream)
        stored_shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
        if dtype.kind not in "fi" or by_column or shape not in (None, stored_shape):
            raise ValueError(f"{name} has the wrong type or shape")
        array = np.frombuffer(content, dtype, offset=stream.tell()).reshape(stored_shape)
        if not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
        return array

    def matrix(self, name: str, shape: tuple[int, int]) -> np.ndarray | sparse.csr_array:
        if f"{name}.npy" in self._members.namelist():
            return self.array(name, shape)
        matrix = sparse.csr_array(tuple(self.array(f"{name}_{part}") for part in _SPARSE_PARTS), shape=shape)
        matrix.check_format()
        return matrix


def _read_model(archive: _Archive) -> Model:
    header = archive.header
    settings = Settings.from_dict(header["settings"])
    labels = archive.names("labels")
    rule = Rule(header["rule"])
    if len(labels) < (2 if rule is Rule.ONE else 1):
        raise ValueError("it needs two or more labels")
    reading = dict(header["reading"])
    if set(map(type, reading.values())) - {str}:
        raise ValueError("its column names are not strings")
    if header["tokeniser"] not in TOKENISERS:
        raise ValueError("its tokeniser is unknown")
    space = _read_space(archive, settings)
    coefficients = archive.matrix("coefficients", (space.width, len(labels)))
    linear = Linear(coefficients, archive.array("intercepts", (len(labels),)), rule)
    calibration = _read_calibration(archive, settings, linear) if header["calibration"] else None
    return Model(
        settings=settings,
        labels=tuple(labels),
        space=space,
        linear=linear,
        reading=reading,
        calibration=LazyCalibration(calibration),
        tokeniser=int(header["tokeniser"]),
        pystemmer=str(header["pystemmer"]),
    )


def _read_space(archive: _Archive, settings: Settings) -> Space:
    header = archive.header
    terms = archive.vocabulary("terms")
    subwords = meaning = evidence = None
    if settings.subwords:
        pieces = archive.vocabulary("pieces")
        subwords = Subwords(
            pieces=pieces,
            weights=archive.array("piece_weights", (len(pieces),)),
            dropped=archive.vocabulary("dropped"),
            max_characters=PIECED_CHARACTERS if header["cuts_long_words"] else None,
        )
    if settings.meaning:
        meaning = Meaning(digest=header["encoder"]["digest"], width=header["encoder"]["width"])
        if type(meaning.digest) is not str or type(meaning.width) is not int or meaning.width < 1:
            raise ValueError("its encoder is not described")
    if "function_words" in header:
        evidence = Evidence(**{name: archive.vocabulary(name) for name in _EVIDENCE_LISTS})
    accents = NO_ACCENTS
    if evidence and header["restores_accents"]:
        accents = Accents.of(terms, evidence.masked_words)
    return Space(
        words=Words(terms, archive.array("term_weights", (len(terms),))),
        subwords=subwords,
        meaning=meaning,
        mean_zone_lengths=archive.array("mean_zone_lengths", (4,)),
        evidence=evidence,
        accents=accents,
    )


def _read_temperature(values: dict[str, float], rule: Rule) -> Temperature | Sigmoid:
    if rule is not Rule.ONE:
        sigmoid = Sigmoid(**values)
        if not (0 < sigmoid.slope < 1e100 and abs(sigmoid.offset) < 1e100 and 0 <= sigmoid.doubt < 0.5):
            raise ValueError("its sigmoid is out of range")
        return sigmoid
    temperature = Temperature(**values)
    scale, power, least_spread, doubt = temperature
    if not (1e-100 < scale < 1e100 and 1e-100 < least_spread < 1e100 and 0 <= power <= MAX_POWER and 0 <= doubt < 0.5):
        raise ValueError("its temperature is out of range")
    return temperature


def _read_calibration(archive: _Archive, settings: Settings, linear: Linear) -> Calibration:
    header = archive.header["calibration"]
    features, classes = linear.coefficients.shape
    centroids = own_centroids(linear, settings)
    if centroids is None:
        centroids = Linear(archive.matrix("centroids", (features, classes)), np.zeros(classes))
    shape = (header["held_out"],)
    held_out = {name: archive.array(f"held_out_{name}", shape) for name in _HELD_OUT_ARRAYS}
    is_earlier = archive.header["version"] < 3
    for name, value in _SINCE_VERSION_3.items():
        held_out[name] = np.full(shape, value) if is_earlier else archive.array(f"held_out_{name}", shape)
    rare_classes = tuple(header["rare_classes"])
    if not all(type(column) is int and 0 <= column < classes for column in rare_classes):
        raise ValueError("its rare classes are not among its labels")
    return Calibration(
        temperature=_read_temperature(header["temperature"], linear.rule),
        class_shares=archive.array("class_shares", (classes,)),
        centroids=centroids,
        is_biased=bool(header["is_biased"]),
        rare_classes=rare_classes,
        **held_out,
    )
