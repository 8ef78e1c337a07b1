import json

import jsonschema
import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from agents.system.folders import shipped_folder
from orchestrator.api.submission import read_spec
from orchestrator.cli.main import app
from orchestrator.spec.spec import json_schema

FOLDER = shipped_folder("experiments")
STUDIES = sorted(path.name for path in FOLDER.glob("[1-5]-*.yaml"))
SCHEMA = jsonschema.Draft202012Validator(json.loads(json_schema()))


def test_each_study_has_a_twin_that_says_what_stands_in():
    full = [name for name in STUDIES if "-small" not in name]
    assert {name[0] for name in full} == set("12345")
    for name in full:
        assert "`draft-simple`" in (FOLDER / name.replace(".yaml", "-small.yaml")).read_text()


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_passes_plan_with_no_store_card_or_model(name):
    done = CliRunner().invoke(app, ["plan", str(FOLDER / name)], catch_exceptions=False)
    assert (done.exit_code, "the spec is valid" in done.stdout) == (0, True)
    assert "Notes" not in done.stdout
    SCHEMA.validate(YAML(typ="safe").load(FOLDER / name))


@pytest.mark.parametrize("name", STUDIES)
def test_init_writes_a_study_by_the_name_in_its_spec(name, tmp_path):
    study = read_spec(FOLDER / name).spec.name
    assert CliRunner().invoke(app, ["init", str(tmp_path), "--study", study]).exit_code == 0
    assert (tmp_path / name).read_text() == (FOLDER / name).read_text()


def test_init_lists_the_studies_when_given_another_name(lab):
    assert "depth, depth-small" in lab.paddock("init", "--study", "deep", status=2).stderr
    assert not list(lab.folder.glob("*depth*"))


def test_the_twins_need_nothing_that_the_quickstart_does_not():
    quickstart = read_spec(FOLDER / "quickstart.yaml").spec
    for name in (name for name in STUDIES if "-small" in name):
        twin = read_spec(FOLDER / name).spec
        assert all(build == quickstart.builds["main"] for build in twin.builds.values())
        assert twin.models.items() <= quickstart.models.items()


@pytest.mark.parametrize(
    "workload",
    ["llama_bench: on", "llama_bench: pp512", "depths: 8", "prompts: p.csv", "dataset: {path: p}"],
)
def test_the_schema_knows_the_short_forms_and_no_others(workload):
    def spec(text):
        return YAML().load(f"base: {{from: {{record: x}}}}\nworkloads: {{w: {{{text}}}}}")

    SCHEMA.validate(spec(workload))
    assert not SCHEMA.is_valid(spec(workload.replace(":", "x:", 1)))
    assert not SCHEMA.is_valid({"name": "nothing to run"})
