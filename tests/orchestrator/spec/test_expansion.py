import json
import subprocess
import textwrap
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from agents.protocol.devices import Device
from agents.protocol.selectors import select
from agents.system.errors import InputError
from agents.system.folders import shipped_folder
from agents.system.progress import Progress
from orchestrator.model.device_groups import device_groups
from orchestrator.spec.document import Document
from orchestrator.spec.load import expand
from orchestrator.spec.pin import pin_builds
from orchestrator.spec.spec import json_schema

HEAD = """\
builds: {main: {bin: bin}}
models: {a: {path: a}, b: {path: b}, a-draft: {path: ad}, b-draft: {path: bd}}
"""
MIXED = "\nworkloads: {mixed: {suite: mixed}}"


def device(model, backend, arch, number=0):
    return Device(id=f"{arch}-{number}", host="hardware", model=model, backend=backend, arch=arch)


MI50, L4 = device("AMD Instinct MI50", "hip", "gfx906"), device("NVIDIA L4", "cuda", "sm_89")
L40S, B70 = device("NVIDIA L40S", "cuda", "sm_89", 1), device("Arc Pro B70", "sycl", "bmg-g31")
CPU = device("AMD EPYC", "cpu", "x86_64")


def load(text, head=HEAD, path=Path("/lab/s.yaml")):
    text = head + textwrap.dedent(text)
    return expand(Document.parse(path, text + MIXED * ("workloads" not in text)))


def configs(text, on=None):
    plan = load(text).plan
    return {c.name: c.settle(on) for c in (plan.configs_on(on) if on else plan.configs)}


def test_a_sweep_is_the_product_of_its_axes():
    found = configs(
        """
        configs:
          x: {sweep: {spec-draft-p-min: [0.10, null], env.VMM: [0], model: [a, b]}}
        """
    )
    assert list(found) == [
        "x/spec-draft-p-min=0.10/env.VMM=0/model=a",
        "x/spec-draft-p-min=0.10/env.VMM=0/model=b",
        "x/spec-draft-p-min=null/env.VMM=0/model=a",
        "x/spec-draft-p-min=null/env.VMM=0/model=b",
    ]
    first, *_, last = found.values()
    assert (first.flags, first.env, first.model) == (
        {"spec-draft-p-min": "0.10"},
        {"VMM": "0"},
        "a",
    )
    assert (last.flags, last.model) == ({}, "b")


def test_a_config_overrides_or_removes_what_it_inherits_under_any_spelling():
    found = configs(
        """
        base: {model: a, draft: a-draft, flags: -ngl 99 --no-mmap -t 4, env: {A: 1, B: 2}}
        configs:
          x: {draft: null, flags: {n-gpu-layers: 0, mmap: true, threads: null}, env: {A: null}}
        """
    )["x"]
    assert found.flags == {"n-gpu-layers": "0", "mmap": True}
    assert (found.env, found.draft) == ({"B": "2"}, None)


def test_a_config_that_sets_a_flag_leaves_the_bases_sweep_of_it():
    text = "base: {model: a, sweep: {t: [1, 2, 2]}}\nconfigs: {x: {}, y: {flags: {threads: 8}}}"
    assert list(configs(text)) == ["x/t=1", "x/t=2", "x/t=2#2", "y"]


def test_a_matrix_repeats_the_baseline_and_gives_its_drafter_to_those_that_name_one():
    plan = load(
        """
        matrix: [{model: a, draft: a-draft}, {model: b, draft: b-draft}]
        configs: {spec: {draft: a-draft}, plain: {}}
        baseline: plain
        """
    ).plan
    assert [(c.name, c.baseline, c.settle(None).draft) for c in plan.configs] == [
        ("spec/model=a", "plain/model=a", "a-draft"),
        ("plain/model=a", "plain/model=a", None),
        ("spec/model=b", "plain/model=b", "b-draft"),
        ("plain/model=b", "plain/model=b", None),
    ]


def test_for_and_only_follow_the_device():
    text = """
        base: {model: a, flags: {t: 1, b: 1}, for: {sycl: {flags: {t: 2, b: 2}, env: {VMM: 0}}}}
        configs:
          plain: {flags: {b: 3}}
          tuned: {only: [gfx906, L4], for: {cuda: {cards: 2}}}
        """
    on_intel = configs(text, B70)
    assert list(on_intel) == ["plain"]
    assert (on_intel["plain"].flags, on_intel["plain"].env) == ({"t": "2", "b": "3"}, {"VMM": "0"})
    assert [configs(text, card)["tuned"].cards for card in (MI50, L4)] == [1, 2]
    assert list(configs(text, L40S)) == ["plain"]


def test_with_several_models_a_config_must_say_which():
    with pytest.raises(InputError, match=r"configs.x: say which model"):
        load("configs: {x: {}}")


def test_workloads_sweep_and_may_be_kept_to_some_configs():
    plan = load(
        """
        base: {model: a}
        configs: {plain: {}, spec: {sweep: {t: [1, 2]}}}
        workloads:
          mixed: {suite: mixed, sweep: {temperature: [0, 0.70]}}
          mine: {prompts: [Hello], configs: spec, metric: ttft_ms}
        """
    ).plan
    names = ["mixed/temperature=0", "mixed/temperature=0.70", "mine"]
    assert [(p.name, p.temperature) for p in plan.points] == list(
        zip(names, [0, 0.7, 0], strict=True)
    )
    assert [len(config.points) for config in plan.configs] == [2, 3, 3]


@pytest.mark.parametrize(
    ("selectors", "chosen"),
    [
        ([], [MI50, L4, L40S]),
        (["L4"], [L4]),
        (["sm_89", "cpu"], [L4, L40S, CPU]),
        (["amd"], [MI50]),
        (["hardware"], [MI50, L4, L40S]),
        (["gfx906-0"], [MI50]),
        (["sycl"], []),
    ],
)
def test_selectors(selectors, chosen):
    assert select(selectors, [MI50, L4, L40S, CPU]) == chosen


def test_with_no_gpu_the_cpu_is_the_device():
    assert select([], [CPU]) == [CPU]


def test_cards_of_one_model_share_the_work_unless_the_spec_tells_them_apart():
    twin = MI50.model_copy(update={"id": "second"})
    assert device_groups(load("base: {model: a}").plan, [MI50, twin, L4]) == [[MI50, twin], [L4]]
    apart = load("base: {model: a, for: {second: {flags: {t: 1}}}}").plan
    assert device_groups(apart, [MI50, twin]) == [[MI50], [twin]]


def test_a_ref_is_pinned_at_submission_and_may_differ_by_device(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.org"]
        command = ["git", "-C", tmp_path / "fork", *identity, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    (tmp_path / "fork").mkdir()
    git("init", "-b", "master")
    commits = []
    for branch in ("sycl-fix", "later"):
        git("commit", "--allow-empty", "-m", branch)
        git("branch", branch)
        commits.append(git("rev-parse", "HEAD"))
    head = """\
        models: {a: {path: a}}
        builds:
          main:
            git: fork
            ref: master
            cmake: {A: ON, B: 1}
            for: {sycl: {ref: sycl-fix, cmake: {B: null, C: 2}}}
        """
    plan = pin_builds(load("", textwrap.dedent(head), tmp_path / "s.yaml"), (), Progress())
    git("commit", "--allow-empty", "-m", "after submission")

    on_amd, on_intel = (plan.resolve(plan.configs[0], card).build for card in (MI50, B70))
    assert (on_amd.source.commit, on_amd.cmake) == (commits[1], {"A": "ON", "B": "1"})
    assert (on_intel.source.commit, on_intel.cmake) == (commits[0], {"A": "ON", "C": "2"})


EVERY_SHAPE = """\
devices: [gfx906, sm_89]
builds:
  main: {git: https://example.org/l, ref: 1234567, cherry_pick: [abc, {pr: 5}], cmake: {A: ON}}
models: {a: {hf: o/r, file: m.gguf}}
base: {flags: {ngl: 999, fa: on, jinja: true}, for: {sycl: {env: {VMM: 0}}}}
configs:
  plain:
  fast: {flags: -t 4, only: cuda, sweep: {spec-draft-n-max: [2, null]}}
workloads: {mixed: {suite: mixed, thinking: off, sweep: {tokens: [8, 16]}}}
promotion: {margin: 1%}
canary: off
budget: 2h
"""


def test_the_json_schema_accepts_what_paddock_accepts_and_catches_a_typo():
    validator = jsonschema.Draft202012Validator(json.loads(json_schema()))
    validator.check_schema(validator.schema)
    for text in (EVERY_SHAPE, *map(Path.read_text, shipped_folder("experiments").glob("*.yaml"))):
        load(text, head="")
        validator.validate(YAML(typ="safe").load(text))
    assert not validator.is_valid(YAML(typ="safe").load(EVERY_SHAPE.replace("sweep", "swep")))


def test_a_matrix_entrys_drafter_reaches_a_swept_one_and_what_it_replaces_is_noted():
    loaded = load(
        """
        matrix: [{model: b, draft: b-draft}]
        configs: {x: {model: a, sweep: {draft: [null, a-draft]}}}
        """
    )
    assert [config.settle(None).draft for config in loaded.plan.configs] == [None, "b-draft"]
    assert "replaces x's own model" in loaded.notes[0]


def test_what_has_no_effect_here_is_pointed_out():
    loaded = load(
        """
        base: {model: a, for: {gfx96: {flags: {t: 1}}}}
        configs: {x: {sweep: {spec-draft-n-max: [2]}}, y: {only: cuda}}
        """
    )
    assert "has no drafter" in loaded.notes[0]
    assert loaded.plan.idle_parts([MI50]) == [
        "`for: gfx96` matches no device in use here.",
        "Not run here, by `only` or `for`: y.",
    ]


def test_another_hosts_folder_may_be_missing_unless_a_device_needs_it(lab):
    head = "models: {a: {path: a}}\nbuilds: {m: {bin: stand-in, for: {sycl: {bin: /absent}}}}\n"
    loaded = load("", head, lab.folder / "s.yaml")
    plan = pin_builds(loaded, [MI50], Progress())
    assert plan.resolve(plan.configs[0], MI50).build.source.path == str(lab.bin)
    with pytest.raises(InputError, match=r"builds.m.for.sycl: .*/absent"):
        plan.resolve(plan.configs[0], B70)
