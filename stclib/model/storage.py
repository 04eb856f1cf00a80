"""The model file: a zip of `model.json` and plain NumPy arrays. Nothing in it is ever unpickled."""

import io
import json
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from stclib.classifiers import Linear
from stclib.errors import StclibError
from stclib.files import check_format, read_bytes
from stclib.formats.limits import MAX_UNPACKED_BYTES
from stclib.model.model import Model
from stclib.settings import Settings
from stclib.text.vocabulary import Vocabulary
from stclib.weighting.space import Space, Subwords

FILE_FORMAT = "stclib-model"
FILE_VERSION = 1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError, OSError)


def model_bytes(model: Model) -> bytes:
    space, coefficients = model.space, model.linear.coefficients
    header: dict[str, Any] = {
        "format": FILE_FORMAT,
        "version": FILE_VERSION,
        "settings": model.settings.to_dict(),
        "labels": model.labels,
        "reading": model.reading,
        "terms": space.vocabulary.names(),
    }
    arrays = {
        "term_weights": space.weights,
        "mean_zone_lengths": space.mean_zone_lengths,
        "intercepts": model.linear.intercepts,
    }
    if space.subwords:
        header |= {"pieces": space.subwords.pieces.names(), "dropped": space.subwords.dropped.names()}
        arrays["piece_weights"] = space.subwords.weights
    if isinstance(coefficients, np.ndarray):
        arrays["coefficients"] = coefficients
    else:
        arrays |= {f"coefficients_{part}": getattr(coefficients, part) for part in ("data", "indices", "indptr")}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo carries no date, so the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(header), zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.items():
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), content.getbuffer(), zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def load_model(source: str | Path | IO[bytes]) -> Model:
    """Open a file that `stclib train`, the dashboard or `Model.save` wrote."""
    data = read_bytes(source, MAX_UNPACKED_BYTES)
    if not data.startswith(b"PK"):
        raise StclibError("This is not an stclib model file. Make one with `stclib train`.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise StclibError("This model file unpacks to more than 1 GB, the limit.")
            header = json.loads(archive.read("model.json")) if "model.json" in archive.namelist() else None
            check_format(header, FILE_FORMAT, FILE_VERSION, "model")
            return _model(header, archive)
    except StclibError:
        raise
    except _DAMAGE as error:
        raise StclibError(f"This model file is truncated or damaged ({error}). Save it again.") from error


def _model(header: Any, archive: zipfile.ZipFile) -> Model:
    settings, labels, terms = (Settings.from_dict(header["settings"]), header["labels"], _strings(header["terms"]))
    if len(set(_strings(labels))) != len(labels) or len(labels) < 2:
        raise ValueError("it needs two or more distinct labels")
    subwords, features = None, len(terms)
    if settings.subwords:
        pieces, dropped = (Vocabulary.of(_strings(header[name])) for name in ("pieces", "dropped"))
        subwords = Subwords(pieces, _array(archive, "piece_weights", (len(pieces),)), dropped)
        features += len(pieces)
    shape = (features, len(labels))
    if "coefficients.npy" in archive.namelist():
        coefficients = _array(archive, "coefficients", shape)
    else:
        parts = tuple(_array(archive, f"coefficients_{part}") for part in ("data", "indices", "indptr"))
        coefficients = sparse.csr_array(parts, shape=shape)
        coefficients.check_format()
    weights = _array(archive, "term_weights", (len(terms),))
    space = Space(Vocabulary.of(terms), weights, _array(archive, "mean_zone_lengths", (4,)), subwords)
    linear = Linear(coefficients, _array(archive, "intercepts", (len(labels),)))
    reading = dict(header["reading"])
    _strings(list(reading.values()))
    return Model(settings, tuple(labels), space, linear, reading)


def _strings(values: Any) -> list[str]:
    if not isinstance(values, list) or set(map(type, values)) - {str}:
        raise ValueError("a list of names holds something else")
    return values


def _array(archive: zipfile.ZipFile, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """Viewed in place, so that a false header cannot claim memory."""
    content = archive.read(f"{name}.npy")
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    stored_shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "fi" or by_column or shape not in (None, stored_shape):
        raise ValueError(f"{name} has the wrong type or shape")
    array = np.frombuffer(content, dtype, offset=stream.tell()).reshape(stored_shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} is not finite")
    return array
