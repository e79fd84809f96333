"""A sentence encoder: an ONNX model that turns a text into a vector of its meaning.

An encoder goes by its name on the Hugging Face hub, or by a folder with the same files. Only `download` and
`download_size` use the network, and no text ever leaves the machine. The libraries are slow to load, so they load late.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from taskorder.errors import InputError
from taskorder.forms.field import Field
from taskorder.forms.settings import DEFAULT_ENCODER
from taskorder.runtime.arrays import Floats
from taskorder.runtime.progress import Progress, silent
from taskorder.runtime.threads import in_parallel

_PINNED_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_MOST_TOKENS = 128
_MOST_CHARACTERS = 1_500
_REMEMBERED_VECTORS = 16_384
_WORTH_THREADS = 50
_TRIAL = "a trial"
_known_vectors: ContextVar[dict[int, Floats]] = ContextVar("known_vectors")


class EncoderError(InputError):
    """The encoder cannot be fetched or opened."""


def description(field: Field, value_id: int) -> str:
    """What the encoder reads of a value: its label, its other names and its definition."""
    described = field.choices.code_list
    names = ", ".join([field.choices.label_of(value_id), *described.other_names.get(value_id, ())])
    parts = filter(None, [names, described.definitions.get(value_id)])
    return f"{field.title.replace('_', ' ')}: {'. '.join(parts)}"


def full_name(name: str) -> str:
    """A hub name as it is, and a folder as a path that holds from any working directory."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if name and folder.is_dir() else name


def problem_with(name: str) -> str | None:
    """Why the encoder cannot be used, or None if it can."""
    try:
        _open(name)
    except EncoderError as error:
        return str(error)
    return None


def download(name: str) -> None:
    """Fetch the encoder into the hub's cache on this machine, unless it is here already."""
    if problem_with(name) and not Path(name).is_dir():
        _ask_hub(name, dry_run=False)


def download_size(name: str) -> int:
    """How many bytes `download` would fetch."""
    return _ask_hub(name, dry_run=True) if problem_with(name) and not Path(name).is_dir() else 0


@contextmanager
def remembering(vectors: dict[int, Floats]) -> Iterator[None]:
    """Within this, `encode` computes only the vectors that are not among these, and adds them."""
    token = _known_vectors.set(vectors)
    try:
        yield
    finally:
        _known_vectors.reset(token)


def encode(name: str, texts: Sequence[str], progress: Progress = silent) -> Floats:
    """(texts, dimensions) Vectors of unit length, and zeros for a blank text."""
    beginnings = [text[:_MOST_CHARACTERS] for text in texts]
    vector_of = partial(_vector, name)
    width = len(vector_of(""))
    known = _known_vectors.get({})
    identity = vector_of(_TRIAL).round(2).tobytes()  # a folder's name would not tell that its files have changed
    keys = {text: _key(identity, text) for text in beginnings}
    new = [text for text, key in keys.items() if key not in known]
    found = in_parallel(vector_of, new) if len(new) > _WORTH_THREADS else map(vector_of, new)
    for done, (text, vector) in enumerate(zip(new, found, strict=True), 1):
        progress(done / len(new), "Reading for meaning")
        known[keys[text]] = vector
    return np.array([known[keys[text]] for text in beginnings], np.float32).reshape(-1, width)


def _key(identity: bytes, text: str) -> int:
    return int.from_bytes(hashlib.blake2b(identity + text.encode(errors="replace"), digest_size=7).digest())


@lru_cache(_REMEMBERED_VECTORS)
def _vector(name: str, text: str) -> Floats:
    """Texts go one by one. A quantised network scales by its whole batch, so company would change a vector."""
    vector = _open(name)(text.encode(errors="replace").decode())
    return vector / np.linalg.norm(vector) if text.strip() else np.zeros_like(vector)


@lru_cache(2)
def _open(name: str) -> Callable[[str], Floats]:
    tokenizer_file = _local_file(name, [_TOKENIZER])
    network_file = _local_file(name, _NETWORKS)
    try:
        run = _runner(tokenizer_file, network_file)
        run(_TRIAL)
    except Exception as error:  # both libraries raise bare exceptions
        raise EncoderError(f'The encoder "{name}" is damaged, or is no sentence encoder: {error}') from error
    return run


def _runner(tokenizer_file: str, network_file: str) -> Callable[[str], Floats]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(tokenizer_file).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # texts share the cores among them
    session = onnxruntime.InferenceSession(network_file, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def run(text: str) -> Floats:
        ids = np.array([tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS)).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        by_token = session.run(None, {each: inputs[each] for each in wanted})[0][0]
        return np.asarray(np.atleast_2d(by_token).mean(axis=0))

    return run


def _local_file(name: str, candidates: Sequence[str]) -> str:
    """The path of the first of these files that the encoder has on this machine."""
    if Path(name).is_dir():
        for path in (Path(name, each) for each in candidates):
            if path.is_file():
                return str(path)
        raise EncoderError(f'The folder "{name}" is no encoder, as it has no {" or ".join(candidates)}.')
    from huggingface_hub import try_to_load_from_cache

    revisions = (_PINNED_REVISIONS.get(name), "main")  # stored models may rest on a copy that was fetched unpinned
    try:
        cached = (
            try_to_load_from_cache(name, file, revision=revision) for revision in revisions for file in candidates
        )
        return next(path for path in cached if isinstance(path, str))
    except (StopIteration, ValueError):  # the latter where it is no hub name
        raise EncoderError(
            f'The encoder "{name}" is not on this machine. Check its name, and ask for it again while online.'
        ) from None


def _ask_hub(name: str, dry_run: bool) -> int:
    """The size of the encoder's two files. Without `dry_run` they are fetched."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def size_of(candidates: Sequence[str]) -> int:
        for file in candidates:
            try:
                found = hf_hub_download(name, file, revision=_PINNED_REVISIONS.get(name), dry_run=dry_run)
            except RemoteEntryNotFoundError:
                continue
            return Path(found).stat().st_size if isinstance(found, str) else found.file_size or 0
        raise FileNotFoundError(f"It has no {' or '.join(candidates)}.")

    try:
        return size_of([_TOKENIZER]) + size_of(_NETWORKS)
    except Exception as error:  # the hub's client passes on the errors of the libraries beneath it
        raise EncoderError(f'The encoder "{name}" could not be downloaded: {error}') from error
