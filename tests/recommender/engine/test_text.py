import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import constants

from recommender.engine import text
from recommender.engine.data import Titles
from recommender.engine.text import (
    TextModelUnavailable,
    cache_from_bytes,
    cache_to_bytes,
    encode_titles,
)


def titles_of(*texts):
    return Titles.from_rows((row, title, *[None] * 5, True) for row, title in enumerate(texts))


@pytest.fixture
def encoded(monkeypatch):
    """Stands in for the model; lists what each loaded model was asked to encode."""
    loads = []

    class Model:
        def __init__(self, name, device):
            self.width = len(name)
            loads.append([])

        def encode(self, texts, **options):
            loads[-1] += texts
            angles = np.arccos([len(each) / 7 for each in texts])
            return np.pad(np.c_[np.cos(angles), np.sin(angles)], [(0, 0), (0, self.width - 2)])

    monkeypatch.setattr(text, "_load", Model)
    return loads


@pytest.fixture
def dead_hub(monkeypatch):
    """A hub on loopback that fails every request, and lists them."""
    requests = []

    class Failing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_error(503)

        def do_GET(self):
            self.do_HEAD()

    with HTTPServer(("127.0.0.1", 0), Failing) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

        def switch_over():
            address = f"http://127.0.0.1:{server.server_port}"
            template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
            monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
            monkeypatch.setattr(constants, "ENDPOINT", address)
            return requests

        yield switch_over
        server.shutdown()


def test_each_distinct_text_is_encoded_once_for_each_model(encoded):
    cache = {}

    vectors = encode_titles(titles_of("Emma", "红楼梦", "Emma", ""), cache, "one")
    encode_titles(titles_of("Emma", "Walden"), cache, "one")
    encode_titles(titles_of("Emma"), cache, "other")

    assert encoded == [["", "红楼梦", "Emma"], ["Walden"], ["Emma"]]
    assert (vectors[:, 0] * 7).round().tolist() == [4, 3, 4, 0]


def test_a_stored_cache_gives_the_same_vectors_without_the_model(encoded):
    cache, titles = {}, titles_of("Emma", "Walden")
    fresh = [encode_titles(titles, cache, name) for name in ("one", "other")]

    stored = cache_from_bytes(cache_to_bytes(cache))

    assert np.array_equal(encode_titles(titles, stored, "one"), fresh[0])
    assert np.array_equal(encode_titles(titles, stored, "other"), fresh[1])
    assert len(encoded) == 2


@pytest.mark.parametrize("content", [b"", b"cut short", cache_to_bytes({})])
def test_an_empty_or_damaged_file_is_an_empty_cache(content):
    assert cache_from_bytes(content) == {}


@pytest.mark.parametrize("byte", [b"\x00", b"\x55", b"\xff"])
def test_a_vector_that_was_overwritten_on_disk_is_encoded_again(encoded, byte):
    cache, titles = {}, titles_of("Emma", "Walden")
    fresh = encode_titles(titles, cache, "one")
    content = cache_to_bytes(cache)
    damaged = content.replace(fresh[1].astype(np.float16).tobytes(), byte * 6)

    assert np.array_equal(encode_titles(titles, cache_from_bytes(damaged), "one"), fresh)
    assert encoded[-1] == ["Walden"]
    assert cache_from_bytes(content.replace(b"vectors", b"vectorz")) == {}


def test_an_empty_catalogue_needs_no_model(encoded):
    assert len(encode_titles(titles_of(), {})) == 0
    assert not encoded


def test_progress_counts_the_texts(encoded):
    reports = []

    encode_titles(titles_of(*map(str, range(300))), {}, progress=lambda *step: reports.append(step))

    assert reports[1:] == [("Encoding titles", 256, 300), ("Encoding titles", 300, 300)]


def test_a_model_that_cannot_be_downloaded_is_given_up_after_one_request(dead_hub):
    requests = dead_hub()

    with pytest.raises(TextModelUnavailable, match="stackroom-tests/absent"):
        encode_titles(titles_of("Emma"), {}, "stackroom-tests/absent")

    assert sum("absent" in path for path in requests) == 1


def test_the_real_model_matches_languages_and_then_loads_without_the_hub(dead_hub):
    titles = titles_of("A History of China", "中国历史", "Organic Chemistry")

    english, chinese, unrelated = encode_titles(titles, {})
    requests = dead_hub()
    again = encode_titles(titles, {})

    assert english.shape == (384,)
    assert english @ chinese > 0.8 > 0.4 > english @ unrelated
    np.testing.assert_allclose(again[0], english, atol=1e-3)
    assert not any(text.DEFAULT_MODEL in path for path in requests)
