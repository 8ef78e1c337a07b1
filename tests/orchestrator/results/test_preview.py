"""What `paddock plan` foresees is what a run would do."""

import json

import pytest

from agents.builds import archives, pypi
from agents.devices.cpu import CpuReader
from agents.protocol.builds import PypiSource
from tests.orchestrator.results.studies.replay import Replay


@pytest.mark.parametrize(
    ("flags", "shares_the_lane"),
    [("{cache-type-k: q8_0}", False), ("{cache-type-k: f16, threads: 2}", True)],
)
def test_no_confirmation_is_counted_for_a_config_alone_in_its_lane(
    lab, command, flags, shares_the_lane
):
    spec = lab.spec(f"configs: {{a: {{}}, b: {{flags: {flags}}}}}\nrounds: 4")
    [device] = json.loads(command("plan", str(spec), "--json"))["devices"]
    assert (device["trials"] > 8, device["most_trials"] > 8) == (shares_the_lane,) * 2
    assert device["trials"] >= 8


def test_a_release_that_is_in_the_cache_is_not_to_be_downloaded(lab, command):
    spec = str(lab.spec("builds: {main: {pypi: synthetic==1.0}}"))
    source = PypiSource(project="synthetic", version="1.0", sha256="a" * 64)
    pypi._remember(source.project, source.version, source.sha256)
    assert "to be downloaded" in command("plan", spec)

    archives.archive_path(source).parent.mkdir(parents=True, exist_ok=True)
    archives.archive_path(source).touch()
    assert "to be downloaded" not in command("plan", spec)


@pytest.mark.parametrize(("version", "is_the_holder"), [("1.0", True), ("1.1", False)])
def test_a_release_without_a_checksum_is_known_for_the_holders(
    lab, command, version, is_the_holder
):
    replay = Replay(lab, lambda asked: 50)
    replay.groups = [[CpuReader("here").device]]
    replay.run(f"builds: {{main: {{pypi: x==1.0, sha256: {'a' * 64}}}}}")
    spec = lab.spec(f"builds: {{main: {{pypi: x=={version}}}}}\nrounds: 4")
    [device] = json.loads(command("plan", str(spec), "--json"))["devices"]
    assert (device["trials"] == 4) == is_the_holder
