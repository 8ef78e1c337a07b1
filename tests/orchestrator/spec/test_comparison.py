import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from agents.system.errors import InputError
from agents.system.folders import shipped_folder
from agents.system.progress import Progress
from orchestrator.api.submission import submit
from orchestrator.cli.main import app
from orchestrator.spec.document import Document, Unquoted
from orchestrator.spec.load import load_spec
from orchestrator.spec.pin import pin_builds
from orchestrator.spec.writing import as_written, as_yaml
from tests.agents.builds.tiny_project import commit, git, repository, saying, write
from tests.orchestrator.spec.test_from_record import CPU
from tests.support import stand_in_server


@pytest.fixture
def compare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def loaded(*arguments):
        done = CliRunner().invoke(
            app, ["compare", *arguments, "--print-spec"], catch_exceptions=False
        )
        (tmp_path / "printed").mkdir(exist_ok=True)
        (tmp_path / "printed" / "spec.yaml").write_text(done.stdout)
        return load_spec(tmp_path / "printed" / "spec.yaml")

    return loaded


@pytest.fixture
def pull_request(tmp_path):
    """Number 7, whose base master has since left behind."""
    origin = repository(tmp_path / "origin")
    base = git(origin, "rev-parse", "HEAD")
    git(origin, "switch", "-q", "-c", "feature")
    git(origin, "update-ref", "refs/pull/7/head", head := commit(origin, saying("two")))
    git(origin, "switch", "-q", "master")
    return base, head, commit(origin, {"later.txt": "later"})


def commits(loaded):
    plan = pin_builds(loaded, [CPU], Progress())
    return [plan.resolve(config, CPU).build.source.commit for config in plan.configs]


def test_a_pull_request_is_set_against_its_merge_base(compare, pull_request):
    base, head, later = pull_request
    loaded = compare("--pr", "7", "--git", "origin", "--model", "a.gguf")
    assert commits(loaded) == [base, head]
    assert [(c.name, c.side, c.baseline) for c in loaded.plan.configs] == [
        ("server/base", "base", "server/base"),
        ("server/head", "head", "server/base"),
    ]
    assert (loaded.plan.policy.rounds, loaded.plan.policy.promote) == (6, False)
    assert commits(compare("master", "feature", "a.gguf", "--git", "origin")) == [later, head]
    assert commits(compare(f"{base[:9]}..master", "a.gguf", "--git", "origin")) == [base, later]


def test_a_side_may_be_a_folder_of_source_or_binaries_or_a_program(
    compare, pull_request, tmp_path, monkeypatch
):
    def sides(*arguments):
        builds = compare(*arguments, "a.gguf").spec.builds
        return [(b.ref, b.path, b.bin) for b in (builds["base"], builds["head"])]

    ready, source = stand_in_server.install(tmp_path / "master" / "bin"), str(tmp_path / "origin")
    assert sides("master", "origin") == [(None, None, str(ready)), (None, source, None)]
    assert sides("master", "./origin", "--git", "origin")[0] == ("master", None, None)
    monkeypatch.chdir(source)
    write(tmp_path / "origin", {"tests/CMakeLists.txt": ""})
    assert sides("tests", ".") == [("tests", None, None), (None, source, None)]
    assert sides("../origin", "../master/bin/llama-server") == [
        (None, source, None),
        (None, None, str(ready / "llama-server")),
    ]
    with pytest.raises(InputError, match=r"\.\./absent does not exist"):
        sides("../absent", ".")


def test_models_temperatures_and_cards_make_the_cells(compare):
    models = ["--model", "a.gguf", "--model", "hf:owner/repo/q/b.gguf"]
    drafters = ["--draft", "da.gguf", "--draft", "db.gguf"]
    more = ["--temperatures", "0,0.10", "--devices", "sm_120,L4", "--flags", "-fa on"]
    loaded = compare("--pr", "30663", *models, *drafters, *more)
    plan, settled = loaded.plan, [config.settle(None) for config in loaded.plan.configs]
    assert loaded.spec.builds["head"].git == "https://github.com/ggml-org/llama.cpp"
    assert [(s.build, s.model, s.draft) for s in settled] == [
        ("base", "a", "da"),
        ("head", "a", "da"),
        ("base", "b", "db"),
        ("head", "b", "db"),
    ]
    assert plan.configs[3].baseline == "draft/model=b/base" and settled[3].flags == {"fa": "on"}
    assert (plan.models["b"].hf, plan.models["b"].file) == ("owner/repo", "q/b.gguf")
    assert ([p.temperature for p in plan.points], plan.devices) == ([0, 0.1], ("sm_120", "L4"))


SPEC = textwrap.dedent("""\
    builds: {main: {git: ../origin, ref: old, cmake: {GGML_X: ON}}}
    models: {target: {path: t.gguf}}
    base: {build: main, flags: --lora adapter.gguf}
    configs: {plain: null, wide: {sweep: {threads: [2]}}}
    baseline: plain
    workloads: {own: {prompts: own.txt, temperature: 0.3}}
    rounds: 4
""")


def test_a_spec_keeps_its_options_and_its_relative_paths(compare, pull_request, tmp_path):
    (lab := tmp_path / "lab").mkdir()
    (lab / "own.txt").write_text("Hello\n")
    (lab / "s.yaml").write_text(SPEC)
    loaded = compare("--pr", "7", "lab/s.yaml")
    plan = pin_builds(loaded, [CPU], Progress())
    head = plan.resolve(plan.configs[-1], CPU)
    assert (head.build.source.commit, head.build.cmake) == (pull_request[1], {"GGML_X": "ON"})
    assert head.model.path == str(lab / "t.gguf")
    assert head.flags == {"lora": (str(lab / "adapter.gguf"),), "threads": "2"}
    assert (plan.points[0].temperature, plan.policy.rounds, len(plan.configs)) == (0.3, 4, 4)

    (lab / "s.yaml").write_text(SPEC.replace("own.txt", "lost.txt"))
    with pytest.raises(InputError, match=r"lab/s.yaml:6: workloads.own.prompts: there is no file"):
        compare("--pr", "7", "--spec", "lab/s.yaml")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.gguf", "Say what to compare"),
        ("master a.gguf", "Say what to compare"),
        ("--pr 7 a b a.gguf", "Say what to compare"),
        ("--pr 7", "Say what to run"),
        ("--pr 7 a.gguf s.yaml", "Say what to run"),
        ("--pr 7 s.yaml --draft d.gguf", "go with --model"),
        ("--pr 7 a.gguf --draft d.gguf --draft e.gguf", "one for each"),
        ("--pr 7 a.gguf --temperatures hot", 'must be a number, not "hot"'),
    ],
)
def test_a_comparison_that_is_not_one_is_refused(compare, arguments, message):
    with pytest.raises(InputError, match=message):
        compare(*arguments.split())


WORD = st.sampled_from(["on", "0.10", "1234e56", "010", "-1", "a b", "-t 4"]).map(Unquoted)
TEXT = st.text(st.sampled_from("a1 :#-\"'\n\\{é~&"), max_size=8) | st.sampled_from(["null", "true"])
DATA = st.recursive(
    st.none() | WORD | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=8,
)


@given(DATA)
def test_a_printed_spec_reads_back_as_it_was(data):
    def typed(value):
        if isinstance(value, dict):
            return {key: typed(inner) for key, inner in value.items()}
        return list(map(typed, value)) if isinstance(value, list) else (type(value), value)

    again = Document.parse(Path("printed.yaml"), as_yaml(as_written({"key": data}))).data
    assert typed(again) == typed({"key": data})


COPIES_THE_STAND_IN = """cmake_minimum_required(VERSION 3.20)
project(synthetic NONE)
file(COPY llama-server DESTINATION ${CMAKE_BINARY_DIR}/bin)
add_custom_target(llama-server)
add_custom_target(llama-bench)
"""


def test_a_pull_request_is_built_and_run_against_its_base(lab, monkeypatch):
    origin = stand_in_server.install(repository(lab.folder / "origin"))
    commit(origin, {"CMakeLists.txt": COPIES_THE_STAND_IN})
    git(origin, "switch", "-q", "-c", "feature")
    git(origin, "update-ref", "refs/pull/7/head", commit(origin, saying("two")))
    git(origin, "switch", "-q", "master")
    reports = []
    monkeypatch.setattr(
        "orchestrator.cli.following.run_spec",
        lambda path, **options: reports.append(lab.drive(submit(path))),
    )
    spec = lab.spec("configs: {draft: {draft: drafter}}")
    options = ["--pr", "7", "--git", str(origin), "--temperatures", "0,1", "--rounds", "2"]
    CliRunner().invoke(app, ["compare", str(spec), *options], catch_exceptions=False)

    [report] = reports
    assert sorted((r.config, r.workload, r.baseline, r.trials) for r in report.results) == [
        (f"draft/{side}", f"mixed/temperature={temperature}", "draft/base", 2)
        for side in ("base", "head")
        for temperature in (0, 1)
    ]
    assert len({result.fingerprint for result in report.results}) == 2
    assert report.studies.comparison and not lab.records()


def test_the_shipped_study_serves_for_another_pull_request(compare):
    loaded = compare("--pr", "9", str(shipped_folder("experiments") / "4-pull-request.yaml"))
    assert [(b.pr, b.side) for b in loaded.spec.builds.values()] == [(9, "base"), (9, "head")]
    assert (len(loaded.plan.configs), len(loaded.plan.points)) == (4, 11)
