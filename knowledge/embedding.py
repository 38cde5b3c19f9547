"""The local sentence embedding model. Its libraries are imported only when it is first needed."""

import logging
import re
import threading
import time
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

logger = logging.getLogger(__name__)

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL_FILE = "onnx/model_quantized.onnx"
TOKENIZER_FILE = "tokenizer.json"
DIMENSIONS = 384
MAX_TOKENS = 256
# The tokenizer reads a whole text before it truncates, so huge ones are cut first.
MAX_CHARACTERS = 4000
RETRY_SECONDS = 600

# Stored vectors are keyed by this: it must change whenever they would.
MODEL_ID = f"{REPOSITORY}/{MODEL_FILE}:mean:{MAX_TOKENS}:{MAX_CHARACTERS}"

# Kana, Han and Hangul.
_UNREADABLE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LATIN_WORD = re.compile("[A-Za-z]{2,}")


def can_read(text: str) -> bool:
    """To this model all Japanese, Chinese and Korean texts mean much the same. Two characters are a word."""
    return text.isascii() or len(_UNREADABLE.findall(text)) <= 2 * len(_LATIN_WORD.findall(text))


class Embedder:
    """An embedder is thread-safe, since neither its session nor its tokenizer changes after construction."""

    def __init__(self, model_path: str, tokenizer_path: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # Web and worker processes supply the parallelism, and a thread pool would not survive their forks.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model_path, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(tokenizer_path)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._recent_vector = lru_cache(maxsize=512)(self._vector)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Returns a row for each text, as a vector of length 1."""
        vectors = np.empty((len(texts), DIMENSIONS), dtype=np.float32)
        # One at a time: the model quantises activations over a whole batch, so neighbours would alter
        # a text's vector.
        for row, text in enumerate(texts):
            vectors[row] = self._vector(self._tokens(text))
        return vectors

    def embed_query(self, text: str) -> NDArray[np.float32]:
        """Once a conversation is longer than the model reads, each turn asks for the same vector."""
        return self._recent_vector(self._tokens(text))

    def _tokens(self, text: str) -> tuple[int, ...]:
        # The tokenizer refuses lone surrogates, which JSON can carry.
        return tuple(self._tokenizer.encode(text[:MAX_CHARACTERS].encode(errors="ignore").decode()).ids)

    def _vector(self, tokens: tuple[int, ...]) -> NDArray[np.float32]:
        ids = np.array([tokens], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        mean: NDArray[np.float32] = self._session.run(None, feed)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


_lock = threading.Lock()
_embedder: Embedder | None = None
_tried_at: float | None = None


def get_embedder() -> Embedder | None:
    """This process's model, downloaded if need be; None while it cannot be had."""
    global _tried_at
    with _lock:
        if _tried_at is None:
            _load()
            _tried_at = time.monotonic()
        elif _embedder is None and time.monotonic() - _tried_at >= RETRY_SECONDS:
            _tried_at = time.monotonic()
            # Only the first try is waited for: a blocked network can take minutes to say no.
            threading.Thread(target=_load, daemon=True).start()
        return _embedder


def is_available() -> bool:
    """Whether the model has loaded or, if this process has not needed it yet, is in the local cache."""
    if _tried_at is not None:
        return _embedder is not None
    return all(_cached(name) for name in (MODEL_FILE, TOKENIZER_FILE))


def _load() -> None:
    global _embedder
    try:
        _embedder = Embedder(_fetch(MODEL_FILE), _fetch(TOKENIZER_FILE))
    except Exception as error:  # Network, disk, import and ONNX errors share no narrower base.
        logger.warning("Cannot load the embedding model %s; using BM25 alone: %s", REPOSITORY, error)


def _cached(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(REPOSITORY, name)
    return path if isinstance(path, str) else None


def _fetch(name: str) -> str:
    from huggingface_hub import hf_hub_download

    return _cached(name) or hf_hub_download(REPOSITORY, name)
