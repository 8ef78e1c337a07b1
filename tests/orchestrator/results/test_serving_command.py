"""Which of a trial's words stay in the command to serve with. The card is made up."""

import shlex

import pytest

from agents.protocol.attempt import Setting
from agents.protocol.builds import Build
from agents.protocol.config import Config, Prepared
from agents.protocol.devices import Device
from orchestrator.results import serving
from orchestrator.results.serving import served_like
from orchestrator.results.this_host import this_host
from orchestrator.spec.flags import read_command_line

PINS = """--ctx-size 3072 --parallel 1 --device CUDA0 --n-gpu-layers 999 --fit off --cache-ram 0
    --no-webui --offline --metrics --slots --verbosity 4 --host 127.0.0.1 --port 0"""
START = "env CUDA_VISIBLE_DEVICES=3 /absent/llama-server --model m.gguf"
ON_THE_CARD = "--parallel 1 --device CUDA0 --n-gpu-layers 999"


def line(own="", pins=PINS, extra="", backend="cuda", public=False, **fields):
    config = Config.model_construct(flags=read_command_line(own).flags, **fields)
    build = Build.model_construct(backend=backend, bin_folder="/absent")
    setting = Setting.model_construct(
        prepared=Prepared.model_construct(build=build),
        devices=[Device.model_construct(host=this_host())],
        command=("/absent/llama-server", *shlex.split(f"--model m.gguf {own} {pins}")),
        env={"HOME": "/cache/server-home", "LANG": "C.UTF-8", "CUDA_VISIBLE_DEVICES": "3"},
    )
    return served_like(config, setting, None, shlex.split(extra), public).line


def test_the_card_stays_pinned_and_the_context_may_only_grow():
    assert line("-ub 2048") == f"{START} -ub 2048 {ON_THE_CARD} --fit on --fit-ctx 3072"


def test_a_published_command_holds_no_figure_of_this_machines_ram(monkeypatch):
    monkeypatch.setattr(serving, "build_holds", lambda build, text: True)
    assert line(public=True) == line()
    assert "--fit-target" in line(backend="cpu")
    published = line(backend="cpu", public=True)
    assert "--ctx-size 3072" in published and "--fit-target" not in published


def test_what_the_config_set_stays_even_where_it_equals_a_pin():
    own = "-c 3072 -cram 0 --offline"
    pins = f"{ON_THE_CARD} --fit off --no-webui --slots --port 0"
    assert line(own, pins) == f"{START} {own} {ON_THE_CARD} --fit off"


@pytest.mark.parametrize(
    "case",
    [
        {"pins": PINS.replace("--fit off", "")},
        {"own": "-fit off", "pins": PINS.replace("--fit off", "")},
        {"own": "-ngl 20", "pins": PINS.replace("--n-gpu-layers 999", "")},
        {"own": "-nkvo"},
        {"own": "--rope-scale 4"},
        {"own": "--spec-type draft-mtp"},
        {"own": "--mmproj p.gguf"},
        {"cards": 2},
    ],
)
def test_the_measured_context_stays_where_a_larger_one_may_not_load(case):
    served = line(**case)
    assert "--ctx-size 3072" in served and "--fit on" not in served and "--cache-ram" not in served


def test_the_users_words_replace_flags_or_add_to_lists():
    extra = "-c 8192 --temp 0.7 --lora 'b c.gguf' --port 9000"
    served = line("--temp 0 --lora a.gguf", extra=extra)
    assert served == f"{START} --lora a.gguf {ON_THE_CARD} --fit off {extra}"
