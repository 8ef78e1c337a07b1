import pytest

from tests.agents.models.stand_in_hub import stand_in_hub
from tests.support.tiny_models import write_tiny_model


@pytest.fixture
def hub(monkeypatch):
    with stand_in_hub() as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("HF_TOKEN", "hf_synthetic_secret")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        # Each new client would otherwise spend most of a test's time loading certificates.
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        monkeypatch.setenv("SSL_CERT_DIR", "unused")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", False)
        yield running


@pytest.fixture
def tiny(tmp_path):
    return write_tiny_model(tmp_path / "tiny.gguf")


@pytest.fixture
def shards(tmp_path):
    first = write_tiny_model(tmp_path / "split" / "tiny.gguf", tensors_per_shard=8)
    return sorted(first.parent.iterdir())
