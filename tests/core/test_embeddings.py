import subprocess
import sys

import pytest

from understudy.core import embeddings

needs_model = pytest.mark.skipif(not embeddings.is_installed(), reason="needs the model: run `understudy setup`")


def test_without_the_model_there_is_no_similarity(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    assert embeddings.load_similarity() is None


@needs_model
def test_a_renamed_label_is_nearer_than_an_unrelated_one():
    same, renamed, unrelated = embeddings.load_similarity()("Sign in", ["Sign in", "Log in", "Postal code"])
    assert same == pytest.approx(1, abs=1e-5)
    assert renamed > unrelated + 0.2


@needs_model
def test_any_text_has_a_cosine():
    scores = embeddings.load_similarity()("Save", ["", "保存 💾", "word " * 5000])
    assert [-1 <= score <= 1 for score in scores] == [True] * 3


@needs_model
def test_nothing_heavy_is_imported_before_first_use():
    program = "import sys, understudy.core.embeddings as e; e.load_similarity(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}.isdisjoint(modules)
