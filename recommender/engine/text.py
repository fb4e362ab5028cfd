"""Titles as vectors, from a sentence-transformers model. Each distinct text is encoded once."""

import hashlib
from collections.abc import Container, Iterator, Mapping, MutableMapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from recommender.engine.data import Floats, Titles
from recommender.engine.hardware import device_for, limited_threads
from recommender.engine.progress import Progress, unreported
from recommender.engine.settings import Settings

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HUB_TIMEOUT_SECONDS = 10
TEXTS_PER_REPORT = 256
KEY_BYTES = 16
LENGTH_TOLERANCE = 0.02

Vector = NDArray[np.float16]


class TextModelUnavailable(Exception):
    """The model is not on this machine and could not be downloaded. Train without it."""


class Encoder:
    """A loaded model. `model_name` is a name on the Hugging Face hub, or a folder."""

    def __init__(self, model_name: str, settings: Settings) -> None:
        self._name, self._threads = model_name, settings.threads
        self._model = _load(model_name, str(device_for(settings)))

    def encode(self, texts: Sequence[str]) -> Iterator[dict[bytes, Vector]]:
        """Entries for the cache, a few at a time."""
        for start in range(0, len(texts), TEXTS_PER_REPORT):
            chunk = list(texts[start : start + TEXTS_PER_REPORT])
            with limited_threads(self._threads):
                made = self._model.encode(chunk, normalize_embeddings=True, show_progress_bar=False)
            keys = (_key(self._name, text) for text in chunk)
            yield dict(zip(keys, np.asarray(made, np.float16), strict=True))


def unencoded(titles: Titles, cache: Container[bytes], model_name: str) -> list[int]:
    """A row for each text that `cache` lacks. Texts of like length waste least on padding."""
    rows = {text: row for row, text in enumerate(titles.title.tolist())}
    missing = (text for text in rows if _key(model_name, text) not in cache)
    return [rows[text] for text in sorted(missing, key=len)]


def encode_titles(
    titles: Titles,
    cache: MutableMapping[bytes, Vector],
    model_name: str = DEFAULT_MODEL,
    settings: Settings | None = None,
    progress: Progress = unreported,
) -> Floats:
    """A unit vector for each title. What `cache` lacks is encoded and added to it."""
    texts = titles.title.tolist()
    if missing := [texts[row] for row in unencoded(titles, cache, model_name)]:
        progress("Loading the text model", 0, 1)
        done = 0
        for vectors in Encoder(model_name, settings or Settings()).encode(missing):
            cache.update(vectors)
            progress("Encoding titles", done := done + len(vectors), len(missing))
    if not texts:
        return np.empty((0, 0), dtype=np.float32)
    return np.array([cache[_key(model_name, text)] for text in texts], dtype=np.float32)


def cache_to_bytes(cache: Mapping[bytes, Vector]) -> bytes:
    """The cache as one safetensors file, with a table for each width of vector."""
    tables = {}
    for width in {len(vector) for vector in cache.values()}:
        keys = [key for key, vector in cache.items() if len(vector) == width]
        tables[f"keys.{width}"] = np.frombuffer(b"".join(keys), np.uint8).reshape(-1, KEY_BYTES)
        tables[f"vectors.{width}"] = np.array([cache[key] for key in keys])
    return safetensors.numpy.save(tables)


def cache_from_bytes(content: bytes) -> dict[bytes, Vector]:
    """What is damaged is left out, since it can be computed again."""
    try:
        tables = safetensors.numpy.load(content)
        return {
            key.tobytes(): vector
            for name, keys in tables.items()
            if name.startswith("keys.")
            for key, vector in _of_unit_length(keys, tables[name.replace("keys", "vectors")])
        }
    except (SafetensorError, KeyError, ValueError):
        return {}


def _of_unit_length(keys: NDArray[np.uint8], vectors: Vector) -> Iterator[tuple[Vector, Vector]]:
    """Zeroed or scrambled bytes still read as numbers, and one NaN would spoil every training."""
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.float32)
    return compress(zip(keys, vectors, strict=True), abs(squares - 1) < LENGTH_TOLERANCE)


def _key(model_name: str, text: str) -> bytes:
    return hashlib.blake2b(f"{model_name}\0{text}".encode(), digest_size=KEY_BYTES).digest()


def _load(name: str, device: str) -> "SentenceTransformer":
    # These imports take seconds, which a run with a full cache need not spend.
    from huggingface_hub import HfApi, hf_hub_url
    from sentence_transformers import SentenceTransformer

    # The loaders raise many unrelated types for a model that is absent, partial or unreachable.
    try:
        return SentenceTransformer(name, device=device, local_files_only=True)
    except Exception:
        try:
            # One short request first: the download itself retries a dead network for minutes.
            url = hf_hub_url(name, "config.json")
            HfApi().get_hf_file_metadata(url=url, timeout=HUB_TIMEOUT_SECONDS)
            return SentenceTransformer(name, device=device)
        except Exception as error:
            raise TextModelUnavailable(
                f"The text model {name} is not on this machine and could not be downloaded: {error}"
            ) from error
