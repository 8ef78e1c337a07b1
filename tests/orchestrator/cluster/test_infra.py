"""Each file in infra/, through its own program's validator."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from orchestrator.cli.main import app
from orchestrator.spec.load import load_host_settings

INFRA = Path(__file__).parents[3] / "infra"


@pytest.mark.provided
@pytest.mark.parametrize("unit", sorted(INFRA.glob("systemd/*")), ids=lambda path: path.stem)
def test_systemd_accepts_the_unit_and_paddock_its_command(unit, tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    text = unit.read_text()
    (tmp_path / unit.name).write_text(text.replace("/opt/paddock/bin/paddock", sys.executable))

    done = subprocess.run(
        ["systemd-analyze", "verify", tmp_path / unit.name], capture_output=True, text=True
    )

    assert (done.returncode, unit.name in done.stderr) == (0, False), done.stderr
    _, name, *arguments = shlex.split(text.partition("ExecStart=")[2].splitlines()[0])
    assert get_command(app).commands[name].make_context(name, arguments).params["foreground"]


@pytest.mark.provided
def test_compose_accepts_the_file_and_the_database_is_on_loopback_only():
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    # It reads the file, and needs no engine.
    command = ["docker-compose", "-f", INFRA / "compose.yaml", "config", "--format", "json"]

    postgres = json.loads(subprocess.check_output(command))["services"]["postgres"]

    assert [port["host_ip"] for port in postgres["ports"]] == ["127.0.0.1"]
    assert "POSTGRES_PASSWORD" not in postgres["environment"]


def test_the_example_host_settings_load(monkeypatch):
    monkeypatch.setenv("PADDOCK_HOST_FILE", str(INFRA / "host.example.yaml"))
    host = load_host_settings()
    assert (host.name, host.services[0].stop[0]) == ("mi50-box", "sudo")
