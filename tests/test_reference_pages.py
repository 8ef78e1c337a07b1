"""The reference names all that a user can write, and its examples are valid."""

import re
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from agents.protocol.host_settings import GuardSettings, HostSettings
from orchestrator.cli.main import app
from orchestrator.spec.spec import Spec

REFERENCE = Path(__file__).parents[1] / "docs" / "reference"


def text_of(*pages):
    return "\n".join((REFERENCE / f"{page}.md").read_text() for page in pages)


def words_in_code(*pages):
    spans = re.findall(r"```.*?```|`[^`]+`", text_of(*pages), re.DOTALL)
    return set(re.findall(r"[\w-]+", " ".join(spans)))


def keys_of(model):
    schema = model.model_json_schema()
    return {
        key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())
    }


def commands_of(group):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from (f"{name} {inner}" for inner in commands_of(command))
        else:
            yield name


@pytest.mark.parametrize(
    ("model", "pages"),
    [(Spec, ["spec", "builds", "models", "datasets"]), (HostSettings, ["hosts", "builds"])],
)
def test_every_key_is_named(model, pages):
    assert "cmake" in keys_of(model)
    assert keys_of(model) - words_in_code(*pages) == set()


def test_every_command_has_a_row():
    rows = re.findall(r"^\| (`.*?) \|", text_of("commands", "exchange"), re.MULTILINE)
    commands = list(commands_of(get_command(app)))
    assert "db backup" in commands
    assert [name for name in commands if not re.search(f"`{name}[ `]", " ".join(rows))] == []


def test_the_guards_defaults_are_the_codes():
    stated = dict(re.findall(r"^\| `(\w+)` \| ([\d.]+) \|", text_of("hosts"), re.MULTILINE))
    numbers = {key: value for key, value in GuardSettings() if isinstance(value, int | float)}
    assert {key: float(value) for key, value in stated.items()} == numbers


def test_the_examples_of_host_settings_are_valid():
    examples = re.findall(
        r"```yaml\n((?:services:|builds:\n  jobs).*?)```", text_of("hosts", "builds"), re.DOTALL
    )
    services, builds = (HostSettings.model_validate(yaml.safe_load(text)) for text in examples)
    assert services.services[0].stop[0] == "systemctl"
    assert builds.builds.toolchain("cuda").cc == "gcc-13"
