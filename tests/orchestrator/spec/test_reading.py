import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.system import folders
from agents.system.errors import InputError
from orchestrator.spec.document import Document
from orchestrator.spec.load import expand, load_host_settings, load_spec

HEAD = """\
builds: {main: {bin: bin}}
models: {target: {path: models/t.gguf}}
workloads: {mixed: {suite: mixed}}
"""


def load(text, head=HEAD):
    return expand(Document.parse(Path("/lab/sweep.yaml"), head + textwrap.dedent(text)))


def error_of(text, head=HEAD):
    with pytest.raises(InputError) as error:
        load(text, head)
    return str(error.value)


def settled(text):
    return load(text).plan.configs[0].settle(None)


def test_only_builds_models_and_workloads_are_required():
    plan = load("").plan
    assert (plan.name, [config.name for config in plan.configs]) == ("sweep", ["base"])
    assert (plan.policy.margin, plan.policy.rounds, plan.canary_repeats) == (0.01, None, 1)


def test_values_stay_as_they_were_written():
    config = settled(
        """
        base:
          flags: {flash-attn: on, draft-p-min: 0.10, numa: no, keep: 010, jinja: true, a: "true"}
          env: {A: off, B: 0, C: true, D: 1e3, E: 12:30, F: ""}
        """
    )
    assert config.flags == {
        "flash-attn": "on",
        "draft-p-min": "0.10",
        "numa": "no",
        "keep": "010",
        "jinja": True,
        "a": "true",
    }
    assert config.env == {"A": "off", "B": "0", "C": "true", "D": "1e3", "E": "12:30", "F": ""}


@pytest.mark.parametrize("commit", ["1234567", "0012345", "1234e56", "0x12345"])
def test_a_commit_that_looks_like_a_number_is_kept(commit):
    head = HEAD.replace("{bin: bin}", f"{{git: ../llama.cpp, ref: {commit}}}")
    assert load("", head).spec.builds["main"].ref == commit


def test_off_turns_promotion_and_the_canary_off():
    plan = load("promotion: off\ncanary: off\nbudget: 1h30m").plan
    assert (plan.policy.promote, plan.canary_repeats, plan.budget_s) == (False, 0, 5400)


def test_request_fields_get_their_json_types():
    head = HEAD.replace("mixed}}", "mixed, request: {top_k: 5, p: 0.10, a: on, stop: ['1', x]}}}")
    [point] = load("", head).plan.points
    assert point.request == {"top_k": 5, "p": 0.1, "a": True, "stop": ["1", "x"]}


def test_relative_paths_start_at_the_spec():
    loaded = load("base: {flags: {lora-scaled: '../a.gguf:0.5'}}")
    assert loaded.plan.models["target"].path == "/lab/models/t.gguf"
    assert loaded.plan.configs[0].settle(None).flags == {"lora-scaled": ("/a.gguf:0.5",)}


def test_anchors_and_merge_keys_work():
    loaded = load(
        """
        configs:
          a: &a {flags: {t: 1}, env: {X: 1}}
          b: {<<: *a, env: {Y: 2}}
        """
    )
    b = loaded.plan.configs[1].settle(None)
    assert (b.flags, b.env) == ({"t": "1"}, {"Y": "2"})


def test_a_pasted_command_line_means_the_same_as_a_mapping():
    loaded = load(
        r"""
        base:
          flags: |
            ./llama-server -ngl 99 --jinja --poll=50 --prio -1 \
              -ot 'a b=CPU' -ot c=CPU -t 2 --threads 4 --port 8080
        """
    )
    assert loaded.plan.configs[0].settle(None).flags == {
        "ngl": "99",
        "jinja": True,
        "poll": "50",
        "prio": "-1",
        "ot": ("a b=CPU", "c=CPU"),
        "threads": "4",
    }
    assert "base.flags.port: left out" in loaded.notes[0]
    assert "base.flags: t: it is given more than once" in loaded.notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("baselin: x", 'sweep.yaml:4: baselin: unknown key. Did you mean "baseline"?'),
        ("configs:\n  a:\n    swep: {}", ':6: configs.a.swep: unknown key. Did you mean "sweep"?'),
        ("configs:\n  a: {ubatch-size: 4}", "A llama.cpp flag goes under flags"),
        (
            "base: {for: {cuda: {flgs: {}}}}",
            'base.for.cuda.flgs: unknown key. Did you mean "flags"',
        ),
        ("rounds: 2\nrounds: 3", ":5: rounds: given twice; it is also on line 4"),
        (
            "base:\n  flags:\n    t: 1\n    threads: 2",
            ":7: base.flags.threads: sets the same thing",
        ),
        ("rounds: many", ':4: rounds: must be a whole number, not "many"'),
        ("rounds: 0", ":4: rounds: must be greater than or equal to 1"),
        ("budget: 2", "budget: must be a length of time with its unit"),
        ("promotion: {margin: 0.5}", "promotion.margin: must be a percentage"),
        ("base: {model: targt}", 'there is no "targt" under models. Did you mean "target"?'),
        ("configs: {plain: {}}\nbaseline: plian", ':5: baseline: there is no config "plian". Did'),
        ("base: {flags: {threads: [1, 2]}}", "move it under sweep"),
        ("base: {sweep: {threads: 4}}", "base.sweep.threads: must be a list"),
        ("base: {sweep: {temp: [0, 1]}}", "sweeping it would change nothing"),
        ("base: {flags: -m x.gguf}", "name the file under models"),
        ("base: {flags: '-t 4 | tee log'}", "is for a shell"),
        ('base: {flags: "-t \'4"}', "no closing quotation"),
        ("base: {flags: '-t $(nproc)'}", "is for a shell"),
        ("base: {flags: '-t 1 –fa off'}", '"–fa" follows t 1 and is no flag'),
        ("base: {sweep: {cards: [1, 2]}}", "can't be swept"),
        ("base: {env: {LLAMA_ARG_CTX_SIZE: 1}}", "acts as a flag"),
        ("base: {env: {CUDA_VISIBLE_DEVICES: 1}}", "off its card"),
        ("base:\n\tmodel: x", ":5: a tab"),
        ("name: [a\nrounds: 2", "not valid YAML"),
        ("---\nname: x", "a second YAML document"),
        ("name: &a [*a]", "an alias contains itself"),
        ("base: &a {<<: *a}", "circular"),
        ('name: "a\\0b"', "not a character of text"),
    ],
)
def test_an_error_names_the_place_the_cause_and_the_way_out(text, message):
    assert message in error_of(text)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bin: bin", "bin: b, git: g", "has git and bin, but needs exactly one of"),
        ("bin: bin", "archive: a.tgz", ":1: builds.main.archive: needs sha256"),
        ("bin: bin", "path: p, ref: main", "builds.main.ref: goes with git, not with path"),
        ("bin: bin", "git: g, cmake: {LLAMA_CONNECT: on}", "makes the build download"),
        ("bin: bin", "git: g, side: base", "goes with pr"),
        ("bin: bin", "pypi: llama-cpp-python", "must name one release"),
        ("bin: bin", "git: g, backend: cdua", 'Did you mean "cuda"?'),
        ("path: models/t.gguf", "hf: a/b/c.gguf", ":2: models.target.hf: must be owner/name"),
        ("suite: mixed", "suite: mixd", 'Did you mean "mixed"?'),
        ("suite: mixed", "suite: mixed, sweep: {tokens: [8, x]}", "sweep.tokens: must be a whole"),
        ("suite: mixed", "suite: mixed, request: {speculative.n_max: 3}", "ignore it silently"),
        ("{suite: mixed}", "{suite: mixed}, again: {suite: mixed}", "they would share a lane"),
        ("workloads", "workload", 'workload: unknown key. Did you mean "workloads"?'),
    ],
)
def test_errors_in_the_required_sections(old, new, message):
    error = error_of("", HEAD.replace(old, new))
    assert message in error
    assert "\n" not in error


def test_an_alias_bomb_and_a_runaway_sweep_are_refused():
    bomb = "a0: &a0 [x, x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
    )
    assert "aliases expand" in error_of(bomb)
    axes = ", ".join(f"f{n}: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]" for n in range(12))
    assert "1,000,000,000,000 configs" in error_of(f"base: {{sweep: {{{axes}}}}}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "s.yaml"
    path.write_bytes((HEAD + "name: café\n").replace("\n", "\r\n").encode(encoding))
    assert load_spec(path).plan.name == "café"


def test_host_settings_are_validated_like_a_spec(tmp_path):
    folders.host_file().write_text(
        "name: hardware\nmodel_folders: [ggufs]\nbuilds: {ccache: off}\n"
    )
    host = load_host_settings()
    assert (host.name, host.model_folders, host.builds.ccache) == (
        "hardware",
        (tmp_path / "ggufs",),
        False,
    )
    folders.host_file().write_text("name: hardware\nguards:\n  cooldown_s: 5\n")
    with pytest.raises(InputError, match=r'host.yaml:3: guards.cooldown_s: .*"cool_down_s"'):
        load_host_settings()


WORDS = [
    *["base", "configs", "matrix", "flags", "env", "sweep", "for", "only", "model", "draft", "t"],
    *["builds", "models", "workloads", "git", "bin", "path", "suite", "prompts", "request"],
    *["cherry_pick", "patches", "promotion", "target", "mixed", "null", "on", "1", "-t", "<<"],
]
yaml_values = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(st.sampled_from(WORDS), inner, max_size=3).map(
            lambda items: "{" + ", ".join(f"{key}: {value}" for key, value in items.items()) + "}"
        )
    ),
    max_leaves=10,
)


@given(
    st.sampled_from(["base", "configs", "matrix", "builds", "workloads"]), yaml_values, st.text()
)
def test_any_text_is_a_plan_or_an_error_that_names_the_file(key, value, noise):
    head = "".join(line for line in HEAD.splitlines(True) if not line.startswith(key))
    for text in (f"{head}{key}: {value}", HEAD + noise):
        try:
            assert expand(Document.parse(Path("s.yaml"), text)).plan.configs
        except InputError as error:
            assert str(error).startswith("s.yaml:")
