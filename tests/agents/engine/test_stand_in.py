"""Fault tests mean something only while the stand-in speaks as the real server does."""

import json

import httpx
import pytest

from agents.builds.machine import Launch
from agents.engine.dialect import Dialect
from agents.engine.server import Server, ask_binary
from agents.protocol.host_settings import Timeouts
from agents.system.progress import Progress
from tests.support import stand_in_server


def events_from(folder, lab):
    argv = [folder / "llama-server", "--model", lab.folder / "target.gguf", "--ctx-size", "512"]
    argv += ["--spec-draft-model", lab.folder / "drafter.gguf", "--spec-type", "draft-simple"]
    server = Server(Timeouts(), Progress())
    with (
        server.running(Launch([*map(str, argv), "--host", "127.0.0.1", "--port", "0"], {})),
        server.connected(),
    ):
        address = server.log.split("listening on ")[1].split()[0]
        body = {"prompt": "hi", "n_predict": 8, "stream": True, "return_tokens": True}
        text = httpx.post(f"{address}/completion", json=body, trust_env=False).text
    return [json.loads(line[5:]) for line in text.splitlines() if line.startswith("data:")]


def assert_is_part_of(ours, real):
    for key, value in ours.items():
        assert type(value) is type(real[key]), key
        if isinstance(value, dict):
            assert_is_part_of(value, real[key])


def test_its_events_are_part_of_the_real_servers(lab, llama_bin):
    ours, real = events_from(lab.bin, lab), events_from(llama_bin, lab)
    assert_is_part_of(ours[0], real[0])
    assert_is_part_of(ours[-1], real[-1])


@pytest.mark.parametrize("build", ["1.0.0-dev", "b9222"])
def test_its_last_event_is_part_of_a_real_capture(lab, shared_data, build):
    capture = (shared_data / f"llama-cpp/{build}-completion-speculative.json").read_text()
    assert_is_part_of(events_from(lab.bin, lab)[-1], json.loads(capture))


def test_its_flags_are_the_real_servers(llama_bin):
    real = Dialect.from_help(
        ask_binary([str(llama_bin / "llama-server"), "--help"], {}, Progress())
    )
    for name, option in Dialect.from_help(stand_in_server.HELP).options.items():
        assert bool(option.value_hint) == bool(real.options[name].value_hint), name
