"""How close two labels are in meaning, by a small model that runs on this machine."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from understudy.core.errors import UnderstudyError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
MEGABYTES = 24
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS = "onnx/model_quantized.onnx"
_TOKENIZER = "tokenizer.json"
_CACHED_VECTORS = 20_000  # About 30 MB.

Similarity = Callable[[str, Sequence[str]], list[float]]


def is_installed() -> bool:
    return all((_snapshot() / name).is_file() for name in (_WEIGHTS, _TOKENIZER))


def fetch() -> None:
    """Download the model into the Hugging Face cache. Nothing else in this module uses the network."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise UnderstudyError(f"{MODEL} cannot be fetched while HF_HUB_OFFLINE is set. Unset it and try again.")
    try:
        # A download retries for a long time, so first ask once whether anything answers.
        address = hf_hub_url(MODEL, _TOKENIZER, revision=_REVISION)
        get_hf_file_metadata(address, token=False, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        for name in (_TOKENIZER, _WEIGHTS):
            hf_hub_download(MODEL, name, revision=_REVISION, cache_dir=_cache(), token=False)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UnderstudyError(
            f"{MODEL} could not be fetched ({cause}). Check the connection, then run `understudy setup`."
        ) from error


def load_similarity() -> Similarity | None:
    """A function giving the cosine between a text and each candidate. The model is loaded when first needed."""
    if not is_installed():
        return None
    snapshot = _snapshot()

    def similarity(text: str, candidates: Sequence[str]) -> list[float]:
        return [float(_embedder(snapshot)(text) @ _embedder(snapshot)(candidate)) for candidate in candidates]

    return similarity


@cache
def _embedder(snapshot: Path) -> Callable[[str], NDArray[np.float32]]:
    # Official builds of the runtime report to their maker unless this is set before they start.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Labels are short, and the browser needs the other cores.
    try:
        tokenizer = Tokenizer.from_file(str(snapshot / _TOKENIZER)).compile()
        session = onnxruntime.InferenceSession(str(snapshot / _WEIGHTS), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise UnderstudyError(
            f"The embedding model cannot be loaded. Delete {snapshot.parents[1]}, then run `understudy setup`."
        ) from error

    # One text at a time: this model scales its numbers to the whole batch, so neighbours would shift a score.
    @lru_cache(_CACHED_VECTORS)
    def embed(text: str) -> NDArray[np.float32]:
        ids = np.array([tokenizer.encode(text, padding=None).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: NDArray[np.float32] = session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector

    return embed


def _cache() -> Path:
    """Where huggingface_hub keeps models, worked out here because importing it is slow."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    home = Path(os.environ.get("HF_HOME") or caches / "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser()


def _snapshot() -> Path:
    return _cache() / f"models--{MODEL.replace('/', '--')}" / "snapshots" / _REVISION
