"""What is a secret, and what becomes of a spec that has one."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.system.errors import InputError
from agents.system.folders import shipped_folder
from agents.system.progress import Progress
from agents.system.secrecy import holds_secret
from orchestrator.results.redaction import redacted_spec
from orchestrator.spec.document import Document
from orchestrator.spec.load import expand, load_spec
from orchestrator.spec.pin import pin_builds
from orchestrator.spec.rewriting import YamlText
from orchestrator.spec.spec_secrets import text_without_secrets

PRIVATE = """\
# OLD_API_KEY: retired-7, and before that --api-key older-8
builds: {main: {bin: /home/ada/bin}}
models: {target: {path: /home/ada/a.gguf}}
base:
  flags: {ctx-size: 4711}
  env: &shared {PIN_PASSWORD: &pin 4711, MAX_TOKENS: 4096, CACHE: /home/ada} # PIN is 4711
  for: {sycl: {env: {<<: *shared, DOOR_SECRET: *pin}}}
configs:
  my-secret:
    env:
      SSH_KEY: | # DB_PASSWORD=in-a-header
        first-line-of-it
        second-line-of-it

      HTTPS_PROXY: 'http://ada:proxy-word@proxy:3128'
    sweep:
      env.HUB_TOKEN: [abc, "abc, def", null]
      env.EXTRA: [--api-key one, --api-key two]
matrix: [{name: m, env: {A_API_KEY: !!str 90210}}]
baseline: my-secret/env.HUB_TOKEN=abc, def/env.EXTRA=--api-key two
workloads:
  first-token: {prompts: ["password: what is a good one? # asks a user"], tokens: 8}
"""


def parsed(text):
    return Document.parse(Path("/specs/spec.yaml"), text)


@pytest.mark.parametrize(
    "setting",
    [
        "MY_API_KEY=abc",
        "PIN_PASSWORD=4711",
        "PGPASSWORD=42",
        "HUB_TOKEN=4711",
        "AWS_SECRET_ACCESS_KEY=x/y",
        "clientSecret=abc",
        "HTTPS_PROXY=http://ada:pw@proxy",
        "WEIGHTS=https://example.org/a?X-Amz-Signature=abc",
        "OPTIONS=-v --api-key abc",
        "CMAKE_CXX_FLAGS=-O2 -DAPI_KEY=abc",
        "INNOCENT=hf_" + "a1B2" * 8,
    ],
)
def test_a_secret_is_known_by_its_name_or_its_form(setting):
    assert holds_secret(*setting.split("=", 1))


@pytest.mark.parametrize(
    "setting",
    [
        "TOKENIZERS_PARALLELISM=false",
        "MAX_TOKENS=4096",
        "GGML_CUDA_FA_KEY_LENGTH=128",
        "GGML_SORT_KEY=length",
        "SECOND_PASS=2",
        "USE_PASSWORD=off",
        "API_KEY_FILE=/etc/key",
        "first-token=fast",
        "eos_token=</s>",
        "draft-token=151669",
        "HTTPS_PROXY=http://proxy:3128",
        "GLIBC_TUNABLES=glibc.malloc.hugetlb=1",
    ],
)
def test_a_setting_that_only_looks_like_one_is_not(setting):
    assert not holds_secret(*setting.split("=", 1))


def test_a_published_spec_loads_to_the_same_plan_but_for_what_was_left_out():
    public = redacted_spec(PRIVATE)
    assert public == redacted_spec(text_without_secrets(PRIVATE)) == redacted_spec(public)
    for private in (
        "retired",
        "older",
        "line-of-it",
        "header",
        "proxy-word",
        "abc",
        "90210",
        "ada",
    ):
        assert private not in public
    assert public.count("4711") == 1
    own, theirs = (expand(parsed(text)).plan for text in (PRIVATE, public))
    assert theirs.points == own.points and own.points[0].name == "first-token"
    assert [(c.name, c.baseline) for c in theirs.configs] == [
        (c.name, c.baseline) for c in own.configs
    ]
    assert own.configs[0].baseline == "my-secret/env.HUB_TOKEN=REDACTED-2/env.EXTRA=REDACTED-2/m"
    assert own.configs[0].settle(None).env["HUB_TOKEN"] == "abc"
    settled = theirs.configs[0].settle(None)
    assert settled.flags == {"ctx-size": "4711"}
    assert settled.env == {
        **dict.fromkeys(("PIN_PASSWORD", "SSH_KEY", "HTTPS_PROXY", "A_API_KEY"), "REDACTED"),
        **dict.fromkeys(("HUB_TOKEN", "EXTRA"), "REDACTED-1"),
        "MAX_TOKENS": "4096",
        "CACHE": "~",
    }


def test_a_spec_without_secrets_is_stored_as_written():
    texts = [file.read_text() for file in shipped_folder("experiments").glob("*.yaml")]
    assert texts and list(map(text_without_secrets, texts)) == texts


@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1)
    | st.text(" :#,-~[]{}'\"a/\n", min_size=1)
    | st.sampled_from(["null", "~"]),
    st.sampled_from(["a: X\n", "a: 'X' # c\n", "a: >-\n  X\n\n# c\n", "a: &n X\r\n", "a:\n  X\n"]),
)
def test_any_text_can_take_a_value_s_place(new, layout):
    text = YamlText(f"{layout}b: [X, {{c: X}}]\n")
    changed = text.changed(lambda piece: new if piece.text == "X" else piece.text)
    assert parsed(changed).data == {"a": new, "b": [new, {"c": new}]}


def test_keys_that_differed_in_a_user_s_name_stay_apart():
    public = redacted_spec("configs: {/home/ada/x: {}, /home/bo/x: {}}")
    assert len(parsed(public).data["configs"]) == 2


@pytest.mark.parametrize(
    "body",
    [
        "configs: {a: {flags: --api-key sesame}}",
        "configs: {a: {flags: --api-key sesame two}}",
        "configs: {a: {flags: {forks-password: sesame}}}",
        "configs: {a: {sweep: {hf-token: [sesame]}}}",
        "builds: {main: {git: x, for: {cuda: {cmake: {LICENSE_KEY: sesame}}}}}",
        "builds: {main: {git: 'https://ada:sesame@example.org/x'}}",
        "workloads: {w: {suite: mixed, request: {api_key: sesame}}}",
        "workloads: {w: {suite: mixed, sweep: {request.api_key: [sesame, b]}}}",
        "configs: {a: {env: {MY_API_KEY: REDACTED}}}",
    ],
)
def test_one_that_no_trial_can_use_is_refused_and_not_repeated(lab, body):
    with pytest.raises(InputError, match=r"spec\.yaml") as refusal:
        loaded = load_spec(lab.spec(body))
        plan = pin_builds(loaded, (), Progress())
        raise InputError(plan.builds["main"].layers[0].unavailable)
    assert "sesame" not in str(refusal.value)


def test_the_specs_that_paddock_writes_hold_none_and_still_run_with_it(lab, command, monkeypatch):
    monkeypatch.setenv("MINE", "open-sesame")
    first, second = lab.folder / "first.yaml", lab.folder / "second.yaml"
    command("init", first, "--from", "MY_API_KEY=$MINE llama-server -m a.gguf --api-key $MINE")
    swept = lab.spec("configs: {a: {sweep: {env.MY_API_KEY: [open-sesame, other-sesame]}}}")
    second.write_text(command("compare", "b1", "b2", swept, "--print-spec"))
    for spec in (first, second):
        assert "sesame" not in spec.read_text() + json.dumps(command("plan", spec, "--json"))
        assert load_spec(spec).plan.configs[0].settle(None).env == {"MY_API_KEY": "open-sesame"}
    with pytest.raises(InputError, match="password or token"):
        command("compare", "b1", "b2", swept, "--git", "https://ada:sesame@example.org/x")
