"""What is remembered between rounds must never let changed content be measured."""

import os
import time

import pytest

from agents.devices.discovery import discover
from agents.guards.readiness import Readiness
from agents.system.errors import PaddockError
from agents.system.hashing import SETTLED_NS, file_sha256
from agents.system.progress import Progress
from agents.trial import ready_parts
from agents.trial.hardware import Hardware
from agents.trial.ready_parts import ReadyParts
from orchestrator.spec.load import load_host_settings
from tests.support.one_trial import config_of
from tests.support.tiny_models import write_tiny_model


@pytest.fixture
def searches(monkeypatch):
    made, find_parts = [], ready_parts.find_parts
    monkeypatch.setattr(
        ready_parts, "find_parts", lambda *arguments: made.append(1) or find_parts(*arguments)
    )
    return made


@pytest.fixture
def hardware(lab):
    host = load_host_settings()
    return Hardware(host, tuple(discover(host.name).readers[-1:]), Readiness(host.guards))


@pytest.fixture
def config(lab):
    template = lab.folder / "template.jinja"
    template.write_text("{{ messages }}")
    config = config_of(
        lab,
        draft="drafter.gguf",
        flags={"chat-template-file": str(template)},
        file_sha256={str(template): file_sha256(template, Progress())},
    )
    time.sleep(2 * SETTLED_NS / 1e9)
    return config


def test_configs_that_differ_only_in_flags_are_searched_for_once(config, hardware, searches):
    parts = ReadyParts()
    other = config.model_copy(update={"flags": config.flags | {"threads": "2"}})

    assert parts.of(config, hardware, Progress()) == parts.of(other, hardware, Progress())
    assert len(searches) == 1

    parts.forget()
    parts.of(config, hardware, Progress())
    assert len(searches) == 2


@pytest.mark.parametrize("role", ["model", "draft"])
def test_weights_replaced_with_the_same_size_and_time_are_hashed_again(lab, config, hardware, role):
    parts = ReadyParts()
    before = getattr(parts.of(config, hardware, Progress()).prepared, role)
    status = os.stat(before.path)  # noqa: PTH116

    os.utime(
        write_tiny_model(lab.folder / before.path, seed=9),
        ns=(status.st_atime_ns, status.st_mtime_ns),
    )

    assert getattr(parts.of(config, hardware, Progress()).prepared, role).sha256 != before.sha256


@pytest.mark.parametrize("name", ["llama-server", "libggml-new.so"])
def test_changed_or_added_binaries_give_way_to_the_copy(lab, config, hardware, name):
    parts = ReadyParts()
    assert parts.of(config, hardware, Progress()).prepared.build.bin_folder == str(lab.bin)

    with (lab.bin / name).open("a") as file:
        file.write("\n")

    assert parts.of(config, hardware, Progress()).prepared.build.bin_folder != str(lab.bin)


def test_a_changed_file_is_noticed_in_mid_round_and_then_refused(lab, config, hardware):
    parts = ReadyParts()
    found = parts.of(config, hardware, Progress())
    (lab.bin / "notes.txt").touch()
    assert found.changed_file() is None

    (lab.folder / "template.jinja").write_text("other")

    assert found.changed_file() == lab.folder / "template.jinja"
    with pytest.raises(PaddockError, match="changed since"):
        parts.of(config, hardware, Progress())


def test_a_file_that_changes_during_the_search_is_not_trusted(lab, config, hardware, monkeypatch):
    find_parts = ready_parts.find_parts

    def find_then_change(*arguments):
        prepared = find_parts(*arguments)
        (lab.folder / "template.jinja").write_text("other")
        return prepared

    monkeypatch.setattr(ready_parts, "find_parts", find_then_change)

    with pytest.raises(PaddockError, match="changed since"):
        ReadyParts().of(config, hardware, Progress())
