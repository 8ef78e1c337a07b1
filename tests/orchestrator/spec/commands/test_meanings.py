"""What llama.cpp makes of variables, presets, cards and the hub's names. Cards are synthetic."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from agents.protocol.devices import Device
from agents.protocol.flags import bare, setting_of, settings_of
from agents.protocol.models import ModelRequest
from agents.protocol.tensor_placement import spelled_out
from agents.system.errors import InputError
from orchestrator.spec.commands.setup import read_setup
from orchestrator.spec.commands.switches import flag_of, is_switch
from orchestrator.spec.load import load_spec
from tests.agents.models.conftest import hub  # noqa: F401
from tests.agents.models.stand_in_hub import REPOSITORY
from tests.conftest import SHARED
from tests.support import stand_in_fork
from tests.support.llama_cache import put_in_llama_cache
from tests.support.tiny_models import write_tiny_model

LINE = "llama-server -m /m/a.gguf"


def test_each_variable_of_the_real_server_is_its_flag(llama_bin):
    said = subprocess.check_output([Path(llama_bin, "llama-server"), "--help"], text=True)
    options = re.findall(r"(?m)^(-[^\s,]+(?:, +-[^\s,]+)*)( ?\S?)(.*(?:\n .*)*)", said)
    checked = 0
    for names, hint, rest in options:
        flag = names.split(",")[0]
        if variable := re.search(r"\(env: (LLAMA_ARG_\w+)\)", rest):
            assert setting_of(flag_of(variable[1])) == setting_of(bare(flag))
            assert is_switch(flag) == (not hint.strip()), flag
            checked += 1
    assert checked > 100


def test_the_command_line_wins_over_variables_and_they_over_config_ini(tmp_path, monkeypatch):
    (tmp_path / "llama.cpp").mkdir()
    (tmp_path / "llama.cpp/config.ini").write_text("[*]\nt = 1\nc = 1\nb = 1\n[other]\nub = 1\n")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("LLAMA_ARG_CTX_SIZE", "2")
    variables = "BATCH=2 JINJA=0 KV_UNIFIED=1 SWA_FULL=0 NO_WARMUP=0 WARMUP=1 N_PARALLEL=1"
    setup = read_setup(f"{re.sub('(?<![^ ])', 'LLAMA_ARG_', variables)} {LINE} -b 3")
    assert settings_of(setup.flags) == {
        **{"threads": "1", "ctx-size": "2", "batch-size": "3", "parallel": "1"},
        **{"jinja": False, "kv-unified": True, "warmup": False},
    }
    assert setup.env == {}


@pytest.mark.parametrize(
    ("start", "reach"),
    [
        ("", "AB"),
        ("sudo -E", "AB"),
        ("sudo GGML_C=1", "C"),
        ("env -i GGML_C=1", "C"),
        ("env -u GGML_A", "B"),
        ("unset GGML_A;", "B"),
    ],
)
def test_only_variables_that_would_reach_the_server_are_kept(monkeypatch, start, reach):
    monkeypatch.setenv("GGML_A", "1")
    assert set(read_setup(f"export GGML_B=1\n{start} {LINE}").env) == {f"GGML_{x}" for x in reach}


PRESET = """version = 1
[*]
n-gpu-layers = 99 ; all
swa-full = true
temp = 0.3
[small]
  model = /m/small.gguf
  ngl = 5#five
  swa-full = 0
  no-warmup = 1
  load-on-startup = true
[big]
ot = a=CUDA0
LLAMA_ARG_N_CPU_MOE = 2
[owner/repo:Q8_0]
"""


def test_a_section_of_a_preset_lies_over_the_shared_one():
    with pytest.raises(InputError, match=r"1  small\n  2  big\n  3  owner/repo:Q8_0"):
        read_setup(PRESET)
    small = read_setup(PRESET, "small")
    assert settings_of(small.flags) == {"n-gpu-layers": "5", "warmup": False}
    assert (small.model.path, small.temperature) == ("/m/small.gguf", 0.3)
    assert read_setup(PRESET, "3").model.hf == "owner/repo:Q8_0"


def test_a_routers_own_flags_win_and_its_folder_supplies_models(tmp_path):
    (tmp_path / "p.ini").write_text(PRESET)
    (folder := tmp_path / "all" / "big").mkdir(parents=True)
    for name in ("b-00001-of-00002", "b-00002-of-00002", "mmproj-F16"):
        (folder / f"{name}.gguf").touch()
    big = read_setup("/o/llama-server --models-preset p.ini --models-dir all -ngl 7", "big")
    assert (big.build.bin, big.model.path) == ("/o", f"{folder}/b-00001-of-00002.gguf")
    assert (big.flags["ngl"], big.flags["mmproj"]) == ("7", f"{folder}/mmproj-F16.gguf")
    # The router writes a preset's flags in the order of their names.
    placing = [name for name, _ in spelled_out(big.flags) if name in ("ot", "n-cpu-moe")]
    assert placing == ["n-cpu-moe", "ot"]


def cards(*models):
    return [
        Device(id=str(at), host="h", model=model, backend="cuda", arch="sm_89", vram_bytes=1 << 30)
        for at, model in enumerate(models)
    ]


@pytest.mark.parametrize(
    ("text", "host", "count", "devices"),
    [
        (LINE, "AAAA", 4, ()),
        (LINE, "", 1, ()),
        (LINE, "BAA", 2, ("A",)),
        (f"{LINE} -ts 3/2", "", 2, ()),
        (f"{LINE} -ts 3,2", "AAAA", 2, ()),
        (f"{LINE} -ot a=CUDA2", "", 3, ()),
        (f"{LINE} -dev CUDA1", "AA", 1, ()),
        (f"{LINE} -sm none -mg 1", "AA", 1, ()),
        (f"CUDA_VISIBLE_DEVICES=0,2,3 {LINE}", "AAAA", 3, ()),
        (f"HIP_VISIBLE_DEVICES=1 {LINE} -ts 1,1", "AA", 1, ()),
        (f"CUDA_VISIBLE_DEVICES= {LINE}", "AA", 1, ("cpu",)),
        (f"{LINE} -dev none", "AA", 1, ("cpu",)),
        ("docker run -v /m:/m llama.cpp:server -m /m/a.gguf", "AA", 1, ("cpu",)),
        ("docker run --gpus all -v /m:/m llama.cpp:server-cuda -m /m/a.gguf", "AA", 2, ()),
    ],
)
def test_the_cards_are_those_that_llama_cpp_would_use(text, host, count, devices):
    setup = read_setup(text, host=cards(*host))
    assert (setup.cards, setup.devices) == (count, devices)


def test_flags_follow_the_cards_to_their_new_numbers():
    moved = read_setup(f"{LINE} -dev Vulkan3,Vulkan1 -ot a=Vulkan1,b=Vulkan3")
    assert (moved.flags, moved.build.backend) == ({"ot": "a=Vulkan1,b=Vulkan0"}, "vulkan")
    assert read_setup(f"{LINE} -sm none -mg 1").flags == {"sm": "none"}
    for card in ("-mg 1", "-mg 1 -dev CUDA2,CUDA1"):
        assert read_setup(f"{LINE} -sm none {card} -ot a=CUDA1").flags["ot"] == "a=CUDA0"
    with pytest.raises(InputError, match="Write the value out"):
        read_setup(f"CUDA_VISIBLE_DEVICES=$(pick) {LINE}", host=cards(*"AA"))


def test_the_temperature_is_the_commands_else_the_models_else_llama_cpps(tmp_path):
    write_tiny_model(tmp_path / "own.gguf", metadata={"general.sampling.temp": 0.6})
    write_tiny_model(tmp_path / "plain.gguf")
    given = ("own.gguf --temp 0", "own.gguf", "plain.gguf", "absent.gguf", "plain.gguf --temp -1")
    assert [read_setup(f"-m {each}").temperature for each in given] == [0, 0.6, 0.8, 0.8, 0]


@pytest.mark.parametrize(
    ("flags", "model", "draft"),
    [
        ("-hf {}:Q8_0", {"hf": "{}:Q8_0"}, None),
        ("-hf {}", {"hf": "{}:latest"}, None),
        ("-hf {}:Q8_0 -hff x.gguf -hfd {} -md y.gguf", {"hf": "{}", "file": "x.gguf"}, "y.gguf"),
        ("-hf {}:Q8_0 --spec-type draft-mtp", {"hf": "{}:Q8_0"}, "mtp-T-Q8_0.gguf"),
        ("-m /a.gguf -hfd {}:Q4_0", {"path": "/a.gguf"}, "mtp-T-Q4_0.gguf"),
        ("-m /a.gguf -hfd {}:Q8_0 --spec-type draft-simple", {"path": "/a.gguf"}, ":Q8_0"),
    ],
)
def test_the_hubs_names_lead_to_llama_cpps_files(hub, flags, model, draft):  # noqa: F811
    hub.files.update(dict.fromkeys(("T-Q8_0.gguf", "mtp-T-Q8_0.gguf", "mtp-T-Q4_0.gguf"), b""))
    setup = read_setup(flags.replace("{}", REPOSITORY))
    assert setup.model == ModelRequest(**{k: v.format(REPOSITORY) for k, v in model.items()})
    assert (setup.draft and (setup.draft.file or f":{setup.draft.quant}")) == draft
    assert (setup.flags.get("spec-type") == "draft-mtp") == ("mtp" in (draft or ""))
    assert not hub.downloads


def test_a_cache_that_only_the_command_uses_gives_its_files(tmp_path):
    cache = tmp_path / "hf" / "hub"
    model = put_in_llama_cache("o/r", "r-Q4_K_M.gguf", b"1", cache)
    projector = put_in_llama_cache("o/r", "mmproj-F16.gguf", b"2", cache)
    mounted = f"docker run -v {tmp_path}/hf:/root/.cache/huggingface llama.cpp:server"
    for start in (f"LLAMA_CACHE={cache} llama-server", mounted):
        setup = read_setup(f"{start} -hf o/r")
        assert (setup.model.path, setup.flags) == (str(model), {"mmproj": str(projector)})


@pytest.mark.parametrize(
    "text",
    [
        f"export MINE=SEKRET6\n{LINE} --api-key $MINE",
        f"export A=SEKRET6 B=SEKRET7\n{LINE} --api-key=x-$A,$B --api-key other",
        f"export MINE=SEKRET6\nHF_TOKEN=$MINE {LINE}",
        f"export KEY=SEKRET6\n{LINE}",
        "set MINE=SEKRET6\nllama-server.exe -m a.gguf --api-key %MINE%",
        f"""{LINE} --ui-config '{{"apiKey":"SEKRET6"}}'""",
        f"""{LINE} --a-forks-config '{{"a": {{"apiKey": "SEKRET6"}}}}'""",
        f"{LINE} --api-key -SEKRET19_x",
    ],
)
def test_a_key_is_neither_written_nor_printed(command, text):
    said = command("init", "--from", text) + Path("experiment.yaml").read_text()
    assert "sekret" not in said.lower()


def test_a_key_is_in_no_error_and_takes_no_other_variable_with_it():
    with pytest.raises(InputError, match="api-key is followed by more") as refusal:
        read_setup(f"{LINE} --api-key SEKRET1, SEKRET2")
    assert "SEKRET" not in str(refusal.value)
    env = read_setup(f"LD_LIBRARY_PATH=/llama1/lib OMP_NUM_THREADS=1 {LINE} --api-key llama1").env
    assert env == {"LD_LIBRARY_PATH": "/llama1/lib", "OMP_NUM_THREADS": "1"}


@pytest.mark.parametrize(("flags", "size"), [("-ub 4096", "2048"), ("-b 64 -ub 512", "64")])
def test_the_micro_batch_is_no_larger_than_the_batch(flags, size):
    setup = read_setup(f"{LINE} {flags}")
    assert setup.flags["ub"] == size
    assert any(f"as {size}, the batch-size" in remark.why for remark in setup.remarks)


@pytest.mark.parametrize(
    ("is_fork", "flags", "swept"),
    [
        (False, "-md d.gguf", {"spec-draft-n-max": "2"}),
        (True, "-md d.gguf", {"spec-type": "draft-simple:n_max=2"}),
        (False, "--spec-type mtp:n_max=2,p_min=0", {"spec-type": "mtp:n_max=3,p_min=0"}),
        (True, "--spec-type ngram-mod --spec-type mtp", {"ubatch-size": "256"}),
    ],
)
def test_the_draft_length_is_asked_in_the_builds_own_words(
    command, tmp_path, is_fork, flags, swept
):
    write_tiny_model(tmp_path / "d.gguf")
    (tmp_path / "llama-server").write_text(stand_in_fork.HELP if is_fork else "--spec-type TYPE")
    command("init", "--from", f"./{LINE} {flags}")
    assert load_spec(Path("experiment.yaml")).plan.configs[1].swept == swept


@pytest.mark.parametrize(
    ("flags", "sizes", "tokens"),
    [
        ("", ["256", "1024", "2048"], 2048),
        ("-b 256 -ub 256", ["64", "128"], 2048),
        ("-b 8192 -ub 4096", ["2048", "8192"], 8192),
        ("-c 2048 -np 2", ["128", "256"], 992),
    ],
)
def test_the_first_question_can_be_answered(command, flags, sizes, tokens):
    command("init", "--from", f"{LINE} {flags}")
    plan = load_spec(Path("experiment.yaml")).plan
    assert [config.swept["ubatch-size"] for config in plan.configs[1:]] == sizes
    assert [(each.metric, each.prompt_tokens) for each in plan.points] == [("prefill_tps", tokens)]


def test_init_says_what_it_left_out(command):
    text = f"numactl -l {LINE} --port 1 -c 4096 -np 1 --temp 1"
    assert re.findall(r"Left out (\w+):", command("init", "--from", text)) == ["numactl", "port"]
    remarks = json.loads(command("init", "b.yaml", "--from", text, "--json"))["remarks"]
    assert [each["subject"] for each in remarks if each["kind"] == "left_out"] == [
        "numactl",
        "port",
    ]


def test_each_posted_command_gives_a_spec(command):
    if not (files := sorted((SHARED / "cases" / "commands").glob("*"))):
        pytest.skip("the posted commands are not beside this checkout, in ../shared/cases")
    for file in files:
        command("init", f"{file.name}.yaml", "--from", file)
        assert len(load_spec(Path(f"{file.name}.yaml")).plan.configs) > 2
