from pathlib import Path

import numpy as np
import pytest

from agents.models.fetch import ensure_model, is_cached
from agents.models.header import read_header
from agents.protocol.models import ModelRequest
from agents.system.errors import InputError, Interrupted
from agents.system.progress import Progress
from tests.agents.models import synthetic_checkpoint as checkpoint
from tests.agents.models.bare_server import bare_server
from tests.agents.models.stand_in_hub import REPOSITORY

REQUEST = ModelRequest(hf=REPOSITORY)
# If this changes, so does every converted model's hash, and their records are orphaned.
RELEASED_SHA256 = "da069494a7174d734d7086744754ca09c1b7667b7bb1c0f0e30d34ed19d3f794"


@pytest.fixture
def hub(hub):
    hub.files.update(checkpoint.files())
    return hub


def convert():
    return ensure_model(REQUEST, Progress())


@pytest.mark.provided
def test_llama_cpp_computes_from_the_conversion_what_transformers_would(hub, llama_bin, tmp_path):
    ids = list(range(20, 90, 3))
    expected = checkpoint.next_token_logprobs(ids)
    with bare_server(llama_bin, tmp_path, "-m", convert().path, "-c", 256) as (client, _):
        asked = {"prompt": ids, "n_predict": 1, "temperature": 0, "n_probs": 20}
        (step,) = client.post("/completion", json=asked).json()["completion_probabilities"]
        text = {"content": "<|im_start|>ab 12", "add_special": True}
        tokens = client.post("/tokenize", json=text).json()["tokens"]
    found = {each["id"]: each["logprob"] for each in step["top_logprobs"]}
    # The tolerance is Q8_0's rounding.
    assert list(found.values()) == pytest.approx(expected[list(found)], abs=0.08)
    assert [checkpoint.TOKENS[id_] for id_ in tokens] == ["<|im_start|>", "ab", "Ġ", "1", "2"]


@pytest.mark.parametrize("dtype", ["BF16", "F16", "F32"])
def test_the_converted_bytes_never_change(hub, dtype):
    hub.files["model.safetensors"] = checkpoint.safetensors(checkpoint.weights(), dtype)
    assert convert().sha256 == RELEASED_SHA256


def test_converting_in_small_pieces_gives_the_same_bytes(hub, monkeypatch):
    monkeypatch.setattr("agents.models.converted_weights._CHUNK_VALUES", 1)
    assert convert().sha256 == RELEASED_SHA256


def test_only_the_converted_file_is_kept_and_it_needs_no_network(hub):
    model = convert()
    assert (model.label, model.quantisation) == ("Tiny-Q8_0", "Q8_0")
    assert list(Path(model.path).parent.iterdir()) == [Path(model.path)]
    hub.requests.clear()
    assert convert() == model
    assert hub.requests == []


def test_an_interrupted_conversion_leaves_no_model_and_keeps_its_download(hub, tmp_path):
    progress = Progress(lambda activity: "Converting" in activity.label and progress.stop())
    with pytest.raises(Interrupted):
        ensure_model(REQUEST, progress)
    assert not is_cached(REQUEST)
    assert list(tmp_path.rglob("*.gguf*")) == []
    assert convert().sha256 == RELEASED_SHA256
    assert len(hub.downloads) == 1


def test_the_layout_of_newer_transformers_is_read(hub):
    config = {"rope_parameters": {"rope_type": "default", "rope_theta": 5e5}}
    hub.files.update(checkpoint.files(config | {"tie_word_embeddings": True}))
    hub.files["chat_template.jinja"] = b"{{ messages }}"
    header = read_header(Path(convert().path))
    assert header.metadata["llama.rope.freq_base"] == 5e5
    assert header.text("tokenizer.chat_template") == "{{ messages }}"
    assert "output.weight" not in [tensor.name for tensor in header.tensors]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"config": {"architectures": ["Qwen2ForCausalLM"]}}, "Qwen2ForCausalLM"),
        ({"config": {"rope_scaling": {"rope_type": "llama3"}}}, "rope_scaling"),
        ({"config": {"rope_parameters": {"rope_type": "yarn"}}}, "yarn"),
        ({"config": {"attention_bias": True}}, "attention_bias"),
        ({"config": {"hidden_act": "gelu"}}, "gelu"),
        ({"config": {"head_dim": 64}}, "head_dim"),
        ({"config": {"intermediate_size": 70}}, "multiple"),
        ({"config": {"quantization_config": {"bits": 4}}}, "quantization_config"),
        ({"config": {"vocab_size": 10}}, "beyond vocab_size"),
        ({"tokenizer": {"pre_tokenizer": {"type": "Metaspace"}}}, "pre_tokenizer"),
        ({"tokenizer": {"normalizer": {"type": "NFC"}}}, "normalizer"),
        ({"tokenizer": {"post_processor": {"type": "TemplateProcessing"}}}, "post_processor"),
        ({"settings": {"add_bos_token": True}}, "add_bos_token"),
    ],
)
def test_another_kind_of_model_is_refused_before_its_weights_are_fetched(hub, changes, reason):
    hub.files.update(checkpoint.files(**changes))
    with pytest.raises(InputError, match=f"{reason}.*`file`.*convert_hf_to_gguf"):
        convert()
    assert hub.downloads == []


def test_a_tensor_that_would_be_dropped_is_refused(hub):
    bias = {"model.layers.0.self_attn.q_proj.bias": np.ones(checkpoint.WIDTH)}
    hub.files["model.safetensors"] = checkpoint.safetensors(checkpoint.weights() | bias)
    with pytest.raises(InputError, match=r"q_proj\.bias"):
        convert()


def test_a_repository_of_ggufs_is_answered_with_its_files(hub):
    hub.files.clear()
    for name in ("README.md", "a.gguf", "b-00001-of-00002.gguf", "b-00002-of-00002.gguf"):
        hub.files[name] = b""
    with pytest.raises(InputError, match=r"files: a\.gguf, b-00001-of-00002\.gguf\.$"):
        convert()
