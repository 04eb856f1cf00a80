"""Where an encoder's files come from: the menu, the Hugging Face Hub, or a folder."""

import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from stclib.errors import StclibError
from stclib.features.meaning.progress import report

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_GRAPHS = ("onnx/model.onnx", "model.onnx")
_TOKENISER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_PROMPTS = "config_sentence_transformers.json"


@dataclass(frozen=True)
class Offer:
    title: str
    revision: str
    megabytes: int


MENU = {
    ENGLISH: Offer("English", "751bff37182d3f1213fa05d7196b954e230abad9", 91),
    MULTILINGUAL: Offer("Multilingual", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42", 480),
}


class Files(NamedTuple):
    """A large graph keeps its weights in files beside it. None of them holds code."""

    graph: Path
    tokeniser: Path


@dataclass
class Host:
    """Within a server, names come from visitors: none starts a download, and only the host's own may be a folder."""

    is_serving: Callable[[], bool] = lambda: False
    own_encoder: Callable[[], str | None] = lambda: None


HOST = Host()


def require_extra() -> None:
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise StclibError('Meaning needs the extra stclib[meaning]. In the checkout, run: pip install ".[meaning]"')


def is_permitted(name: str) -> bool:
    """Whether this name may be downloaded, or read as a folder."""
    return name in MENU or not HOST.is_serving() or name == HOST.own_encoder()


def files_at_hand(name: str) -> Files | None:
    """None for a model that has to be downloaded first. The network is not used."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.utils import validate_repo_id

    if name not in MENU and is_permitted(name) and (folder := _folder(name)):
        if files := _files(lambda file: folder / file):
            return files
        raise StclibError(f"The folder {name} needs {_TOKENISER} and {' or '.join(_GRAPHS)}. Export the model to ONNX.")
    try:
        validate_repo_id(name)
    except ValueError:
        if is_permitted(name):
            raise StclibError(f"meaning must be a folder or a name such as {ENGLISH}; got {name!r}.") from None
        files = None
    else:
        files = _files(lambda file: try_to_load_from_cache(name, file, revision=_revision(name)))
    if not files and not is_permitted(name):
        raise StclibError(
            f"The encoder {name} is not on the menu. Only the person who starts the server can name another model "
            "or a folder, with: stclib dashboard --meaning NAME"
        )
    return files


def download_megabytes(name: str) -> int:
    """For a name that is not on the menu, this asks the Hub."""
    return MENU[name].megabytes if name in MENU else round(sum(_hub_sizes(name).values()) / 1e6)


def download(name: str) -> Files:
    from tqdm import tqdm

    assert is_permitted(name)
    sizes = _hub_sizes(name)
    total = sum(sizes.values())
    label = f"Downloading {name} ({total / 1e6:,.0f} MB) from Hugging Face"
    print(f"{label}. No text is sent.", file=sys.stderr)

    class Counter(tqdm):
        """In place of the client's own progress bar."""

        received = 0.0
        is_stopped = False

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})

        def update(self, n: float | None = 1) -> None:
            if Counter.is_stopped:
                raise InterruptedError
            Counter.received += n or 0

    # The Hub's client reports from threads of its own, while a listener must be called on this one.
    with ThreadPoolExecutor(1) as pool:
        fetching = pool.submit(lambda: {file: Path(_fetch(name, file, Counter)) for file in sizes})
        try:
            while wait([fetching], 0.2).not_done:
                report(label, min(1, Counter.received / max(1, total)))
        finally:
            Counter.is_stopped = True
    report(label, 1)
    fetched = fetching.result()
    return Files(fetched[_GRAPHS[0]], fetched[_TOKENISER])


def cautions(name: str, files: Files) -> list[str]:
    """Where the model's own configuration asks for another use than ours, which is to sum the plain text's tokens."""
    pooling, configuration = (_json_object(files.tokeniser.parent / file) for file in (_POOLING, _PROMPTS))
    found = []
    for mode, token in {"cls_token": "first", "lasttoken": "last"}.items():
        if pooling.get(f"pooling_mode_{mode}"):
            found.append(f"{name} was trained to be read from its {token} token, and stclib sums all its tokens.")
    prompts = configuration.get("prompts")
    if isinstance(prompts, dict) and any(prompts.values()):
        found.append(f"{name} was trained with a prefix before some texts, and stclib adds none.")
    return [f"{caution} It may do less well than an encoder on the menu." for caution in found]


def _json_object(path: Path) -> dict[str, Any]:
    """Empty if the file is absent or damaged, since an encoder runs without it."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _folder(name: str) -> Path | None:
    try:
        folder = Path(name).expanduser()
        return folder if folder.is_dir() else None
    except (OSError, RuntimeError):
        return None


def _files(locate: Callable[[str], object]) -> Files | None:
    def found(file: str) -> Path | None:
        path = locate(file)
        return Path(path) if isinstance(path, str | Path) and Path(path).is_file() else None

    graph = found(_GRAPHS[0]) or found(_GRAPHS[1])
    tokeniser = found(_TOKENISER)
    return Files(graph, tokeniser) if graph and tokeniser else None


def _revision(name: str) -> str | None:
    return MENU[name].revision if name in MENU else None


def _hub_sizes(name: str) -> dict[str, int]:
    """The files to fetch, in order. The graph is last, so that a download cut short never looks whole."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    def size(file: str) -> int:
        return get_hf_file_metadata(hf_hub_url(name, file, revision=_revision(name))).size or 0

    def size_if_there(file: str) -> int | None:
        try:
            return size(file)
        except HfHubHTTPError as error:
            if error.response.status_code in (403, 404):  # a mirror may refuse what it does not hold
                return None
            raise

    graph = _GRAPHS[0]
    graph_size = _from_hub(name, graph, size)
    sizes = {_TOKENISER: _from_hub(name, _TOKENISER, size)}
    if name not in MENU:
        for file in (_POOLING, _PROMPTS, f"{graph}.data", f"{graph}_data"):
            sizes[file] = _from_hub(name, file, size_if_there)
        further_weights = (f"{graph}_data_{number}" for number in count(1))
        while sizes[file] is not None:  # from the last of those, until one is absent
            file = next(further_weights)
            sizes[file] = _from_hub(name, file, size_if_there)
    sizes[graph] = graph_size
    return {file: found for file, found in sizes.items() if found is not None}


def _fetch(name: str, file: str, counter: Any) -> str:
    from huggingface_hub import constants, hf_hub_download

    # Plain HTTP: the Xet transport runs in native threads, which the counter cannot stop.
    earlier = constants.HF_HUB_DISABLE_XET
    constants.HF_HUB_DISABLE_XET = True
    try:
        return _from_hub(name, file, partial(hf_hub_download, name, revision=_revision(name), tqdm_class=counter))
    finally:
        constants.HF_HUB_DISABLE_XET = earlier


def _from_hub(name: str, file: str, request: Callable[[str], Any]) -> Any:
    """Every request to the Hub goes through here."""
    from huggingface_hub import constants
    from huggingface_hub.errors import GatedRepoError

    # The client reads its environment variable only on import, and the user may have imported it first.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        return request(file)
    except GatedRepoError as error:
        raise StclibError(
            f"{name} is gated. Accept its terms on its Hugging Face page, then run `hf auth login` or set HF_TOKEN."
        ) from error
    except Exception as error:  # the client's errors share no base class, and differ between its releases
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            folder = "" if name in MENU else f"There is no folder {name}. "
            raise StclibError(
                f"{folder}Hugging Face gives no {file} for {name} (status {status}). "
                "Check the name, or export the model to ONNX and name its folder."
            ) from error
        cause = cause_of(error).rstrip(".")
        raise StclibError(
            f"Cannot download {name}: {cause}. Check the network and try again, or work without meaning."
        ) from error


def cause_of(error: Exception) -> str:
    """The first line of another library's error."""
    return next(iter(str(error).splitlines()), type(error).__name__)
