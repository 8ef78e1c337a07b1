import pytest

from agents.models.compatibility import drafter_problems, mtp_problem
from agents.models.header import read_header
from agents.models.libllama import build_knows_architecture
from tests.agents.models.bare_server import bare_server
from tests.agents.models.synthetic_headers import write_sparse
from tests.support.tiny_models import write_tiny_model

TOKENS = [f"t{number}" for number in range(1000)]
SIZES = {"block_count": 41, "embedding_length": 2048, "tokenizer.ggml.model": "gpt2"}
MTP_HEAD = {"blk.40.nextn.eh_proj.weight": (32, 32)}


@pytest.fixture
def header(tmp_path):
    def write(architecture="qwen35moe", keys=None, tensors=None, tokens=TOKENS):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.gguf"
        return write_sparse(path, architecture, SIZES | (keys or {}), tensors, tokens)

    return write


@pytest.mark.provided
@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"extra_tokens": 128}, None),
        ({"extra_tokens": 129}, "509 tokens and the target's 380"),
        ({"metadata": {"tokenizer.ggml.add_bos_token": True}}, None),
        ({"metadata": {"tokenizer.ggml.add_bos_token": False}}, "target adds its bos"),
        ({"metadata": {"tokenizer.ggml.add_eos_token": True}}, "drafter adds its eos"),
        ({"metadata": {"tokenizer.ggml.bos_token_id": 0}}, "bos id is 0"),
        ({"metadata": {"tokenizer.ggml.eos_token_id": 0}}, None),
    ],
)
def test_a_drafter_is_refused_just_when_llama_server_refuses_it(
    llama_bin, tiny, tmp_path, changes, reason
):
    drafter = write_tiny_model(tmp_path / "drafter.gguf", noise=0.1, **changes)
    flags = ["-m", tiny, "-md", drafter, "--spec-type", "draft-simple", "-c", 256]
    with bare_server(llama_bin, tmp_path, *flags) as (client, _):
        assert client.get("/slots").json()[0]["speculative"] == (reason is None)
    problems = drafter_problems(read_header(tiny), read_header(drafter), ["draft-simple"])
    assert [reason in problem for problem in problems] == ([True] if reason else [])


def test_token_texts_are_compared_from_id_5(header):
    assert drafter_problems(header(), header(tokens=[*TOKENS[:4], "x", *TOKENS[5:]])) == []
    (problem,) = drafter_problems(header(), header(tokens=[*TOKENS[:5], "x", *TOKENS[6:]]))
    assert "token 5 is 'x' for the drafter and 't5' for the target" in problem


def test_every_reason_is_given(header):
    drafter = header(keys={"tokenizer.ggml.model": "llama"}, tokens=TOKENS[500:])
    tokenizer, size, texts = drafter_problems(header(), drafter)
    assert "tokenizer is llama" in tokenizer
    assert "500 tokens" in size
    assert "differ at 495 of 500" in texts


@pytest.mark.parametrize("spec_types", [[], ["draft-dflash"]])
def test_a_full_vocabulary_drafter_cannot_serve_a_trimmed_model(header, spec_types):
    trimmed = header(keys={"vocab_size": 145_572}, tokens=None)
    drafter = header("dflash-draft", {"tokenizer.ggml.bos_token_id": 248_044}, tokens=None)
    (problem,) = drafter_problems(trimmed, drafter, spec_types)
    assert "bos id 248,044 is outside the target's vocabulary of 145,572" in problem


@pytest.mark.parametrize(
    ("architecture", "spec_type"), [("dflash", "draft-dspark"), ("eagle3", "draft-eagle3")]
)
def test_a_hidden_state_drafter_is_not_held_to_the_strict_rule(header, architecture, spec_type):
    tokens = [*TOKENS[:700], "<mask>"]
    fusion = {"fc.weight": (32, 3 * 2048)}
    drafter = header(architecture, {"target_layers": [2, 20, 41]}, fusion, tokens)
    assert drafter_problems(header(), drafter, [spec_type, "ngram-mod"]) == []
    assert drafter_problems(header(), drafter) == []


def test_a_hidden_state_drafter_for_another_model_is_refused(header):
    fusion = {"fc.weight": (32, 2 * 4096)}
    drafter = header("dflash", {"target_layers": [2, 60]}, fusion, TOKENS[::-1])
    vocabulary, layer, width = drafter_problems(header(), drafter, ["draft-dflash"])
    assert "differ at 995 of 1,000" in vocabulary
    assert "layer 60, and the target has 41" in layer
    assert "4,096 wide, and the target's are 2,048" in width


@pytest.mark.parametrize(
    ("architecture", "asked", "advised"),
    [
        ("llama", "draft-dflash", "draft-simple"),
        ("llama", "draft-mtp", "draft-simple"),
        ("dflash", "draft-simple", "draft-dflash"),
        ("eagle3", "draft-dflash", "draft-eagle3"),
    ],
)
def test_the_wrong_spec_type_is_answered_with_the_right_one(header, architecture, asked, advised):
    (problem,) = drafter_problems(header(), header(architecture), [asked])
    assert f"Use spec-type {advised}" in problem


def test_a_forks_spec_type_is_left_to_the_fork(header):
    assert drafter_problems(header(), header("llama", tokens=TOKENS[:500]), ["draft-new"]) == []


def test_a_separate_mtp_file_must_match_the_targets_width(header):
    keys = {"nextn_predict_layers": 1, "embedding_length": 256}
    assistant = header("gemma4-assistant", keys | {"embedding_length_out": 2048})
    assert drafter_problems(header(), assistant, ["draft-mtp"]) == []
    narrow = header(keys=keys, tensors=MTP_HEAD)
    assert "256 wide" in drafter_problems(header(), narrow, ["draft-mtp"])[0]
    assert "Use spec-type draft-mtp" in drafter_problems(header(), narrow, ["draft-simple"])[0]
    whole = header(keys=keys, tensors={"blk.0.attn_q.weight": (32,), **MTP_HEAD})
    assert drafter_problems(header(), whole, ["draft-simple"]) == []


def test_mtp_needs_a_head_that_is_declared_and_present(header):
    declared = {"nextn_predict_layers": 1}
    assert mtp_problem(header(keys=declared, tensors=MTP_HEAD)) is None
    assert "has none" in mtp_problem(header(keys=declared))
    assert "has none" in mtp_problem(header())


@pytest.mark.provided
def test_a_real_build_knows_its_architectures(llama_bin):
    for architecture in ("llama", "qwen2", "bert", "qwen35moe"):
        assert build_knows_architecture(llama_bin, architecture) is True
    assert build_knows_architecture(llama_bin, "dflash-draft") is False


SYNTHETIC_TABLE = b"\x7fELF gptneox\0starcoder2\0rwkv6qwen2\0unknown model architecture"


@pytest.mark.parametrize("holder", ["bin/llama-server", "bin/libllama.so.1", "lib/libllama.so"])
def test_the_table_is_found_in_each_layout(tmp_path, holder):
    for name, content in {
        "bin/llama-server": b"\x7fELF libllama.so",
        holder: SYNTHETIC_TABLE,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert build_knows_architecture(tmp_path / "bin", "qwen2") is True
    assert build_knows_architecture(tmp_path / "bin", "qwen") is False


def test_nothing_is_claimed_of_a_script_or_an_empty_folder(tmp_path):
    assert build_knows_architecture(tmp_path, "llama") is None
    (tmp_path / "llama-server").write_text("#!/bin/sh\n# runs another libllama\n")
    (tmp_path / "libllama.so").write_bytes(SYNTHETIC_TABLE)
    assert build_knows_architecture(tmp_path, "llama") is None
