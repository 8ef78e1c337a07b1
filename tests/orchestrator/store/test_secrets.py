"""A secret reaches the server, and no file of the home, output or export. On the stand-in."""

import json
import re
import stat

import pytest
from sqlalchemy import text

from agents.protocol.builds import source_identity
from agents.system import folders
from agents.system.errors import InputError
from agents.system.progress import Progress
from agents.system.secrecy import Secrets, is_secret
from agents.trial import rounds
from agents.trial.spool import Spool
from orchestrator import api
from orchestrator.exchange import imports
from orchestrator.model.lanes import fingerprint_of
from orchestrator.spec import load, spec_secrets
from orchestrator.spec.pin import pin_builds
from orchestrator.store import contests, experiments, records
from orchestrator.store.database import Store
from tests.orchestrator.cluster.test_gateway import door  # noqa: F401
from tests.orchestrator.exchange.result_files import jsonl, record
from tests.orchestrator.store.old_stores import contents

# Every secret holds this word, but for a number.
PRIVATE = re.compile(rb"sesame|(?<![\w.])(?<!\d, )(?<!\[)9047115(?![\w.])")
SPEC = """
    # MY_API_KEY: retired-sesame
    base:
      model: target
      env: {MY_API_KEY: &key open-sesame-123, PIN_PASSWORD: 9047115, MAX_TOKENS: 4096,
            STAND_IN_ECHOES: MY_API_KEY PIN_PASSWORD HUB_TOKEN LICENSE_KEY}
      for: {sycl: {env: {PROXY: "http://ada:unused-sesame@proxy"}}}
    configs:
      a: {sweep: {env.HUB_TOKEN: [sesame1, sesame-2]}}
    matrix: [{name: m, env: {OTHER_SECRET: *key}}]
    workloads: {first-token: {suite: mixed, tokens: 8, limit: 1}}
    rounds: 2
"""
CHALLENGER = """
    configs: {slow: {env: {STAND_IN_TPS: 100}}}
    workloads: {first-token: {suite: mixed, tokens: 8, limit: 1}}
    rounds: 2
"""
RESULTS = jsonl(record(hf_token="imported-sesame", command="llama-bench --api-key sesame3 -t 2"))


@pytest.fixture
def lab(lab, monkeypatch):
    monkeypatch.setenv("PADDOCK_SECRETS", str(lab.folder / "secrets"))
    (lab.folder / "toolchain.sh").write_text("export LICENSE_KEY=toolchain-sesame\n")
    lab.host(f"builds: {{cpu: {{script: {lab.folder / 'toolchain.sh'}}}}}\n")
    (lab.folder / "results.jsonl").write_text(RESULTS)
    return lab


def leaks(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert files
    return [file for file in files if PRIVATE.search(file.read_bytes())]


def everything_shown(lab, command, experiment):
    """The folder of all output and exports."""
    out = lab.folder / "out"
    [held], first = lab.records(), lab.report(experiment).attempts[0].id
    [figure] = json.loads(command("imports", "--json"))
    lab.spec(f"configs: {{again: {{from: {{record: {held.record_id}}}}}}}", "from")
    command("export", "site", out / "site")
    shown = [command("report", experiment, "-o", "-"), command("export", "spec", figure["id"])]
    shown += [command("export", "samples", experiment)]
    shown += [command("export", "localmaxxing", held.lane, "--hf-id", "made/up")]
    shown += [command("export", k, held.lane) for k in ("command", "systemd", "llama-swap", "spec")]
    for asked in (
        *(("show", experiment), ("logs", experiment), ("logs", first), ("status",), ("imports",)),
        *(("leaderboard", "--runners-up"), ("history", held.lane), ("diff", first, held.record_id)),
        *(("plan", lab.folder / "spec.yaml"), ("plan", lab.folder / "from.yaml")),
    ):
        shown += [command(*asked), command(*asked, "--json")]
    with pytest.raises(InputError, match="REDACTED-2") as error:
        command("logs", experiment, "--config", "absent")
    (out / "printed").write_text("\n".join([*shown, str(error.value)]))
    return out


def lengths_given(command, experiment, config):
    log = json.loads(command("logs", experiment, "--config", config, "--json"))[0]["log"]
    return [int(n) for n in re.findall(r"was given REDACTED, of (\d+) characters", log)[:4]]


def test_a_secret_reaches_the_server_and_nothing_else(lab, command, any_database, monkeypatch):
    forget = Spool.forget

    def copy_then_forget(spool, attempt_id):
        for file in spool.folder.glob(f"{attempt_id}*"):
            (folders.home() / f"spooled-{file.name}").write_bytes(file.read_bytes())
        forget(spool, attempt_id)

    monkeypatch.setattr(Spool, "forget", copy_then_forget)
    report = lab.run(SPEC)
    command("import", lab.folder / "results.jsonl")
    names = [f"a/env.HUB_TOKEN=REDACTED-{n}/m" for n in (1, 2)]
    given = [lengths_given(command, report.id, name) for name in names]
    assert given == [[15, 7, 7, 16], [15, 7, 8, 16]]
    assert len({result.fingerprint for result in report.results}) == 2
    out = everything_shown(lab, command, report.id)
    (out / "rows").write_text(repr(contents(Store.open())))
    assert any(folders.home().glob("spooled-*"))
    assert leaks(folders.home(), folders.cache(), out) == []
    assert '"MAX_TOKENS": "4096"' in (out / "printed").read_text()
    kept = [folders.secrets(), *folders.secrets().iterdir()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o700, 0o600}
    # With the rest of the config, a fingerprint would confirm a guess.
    published = "".join(file.read_text() for file in (out / "site").rglob("*.json"))
    published += command("export", "spec", "first-token", "--public")
    published += command("export", "samples", report.id)
    assert not any(result.fingerprint in published for result in report.results)


def test_a_head_keeps_what_a_client_sends_out_of_its_store(lab, door):  # noqa: F811
    loaded = load.load_spec(lab.spec(SPEC))
    plan = pin_builds(loaded, (), Progress())
    lab.drive(api.enqueue.through(door, plan, "spec.yaml", loaded.document.text))
    first = api.get_logs.through(door, None, None)[0]
    assert "was given REDACTED, of 15 characters" in first.log
    assert first.env["MY_API_KEY"] == "REDACTED" and leaks(folders.home()) == []


def test_a_config_whose_secret_is_gone_is_refused_until_it_is_given_again(lab):
    spec = "configs: {a: {env: {MY_API_KEY: open-sesame}}}\nrounds: 1"
    experiment = lab.submit(spec)
    [file] = folders.secrets().iterdir()
    file.unlink()
    report = lab.drive(experiment)
    assert not report.attempts and "value of MY_API_KEY is a secret" in report.model_dump_json()
    lab.submit(spec)
    assert file.read_text() == "open-sesame"


def test_an_older_store_shows_none_and_its_record_is_defended(
    lab, command, any_database, monkeypatch
):
    with monkeypatch.context() as older:
        older.setattr(experiments, "with_marks", lambda configs: configs)
        older.setattr(contests, "with_marks", lambda proposal: proposal)
        older.setattr(spec_secrets, "text_without_secrets", lambda written: written)
        older.setattr(load, "with_discreet_names", lambda configs, _: configs)
        older.setattr(rounds, "Secrets", lambda *_: Secrets())
        older.setattr(imports, "_discreet", lambda measurement: measurement)
        old = lab.run(SPEC)
        command("import", lab.folder / "results.jsonl")
    with Store.open().read() as tx:
        assert "was given open-sesame-123" in tx.scalar(text("SELECT log FROM attempts LIMIT 1"))
        [held] = [holding.config for holding in records.current(tx)]
        source = source_identity(held.config.build)
        assert held.fingerprint == fingerprint_of(held.config, held.prepared, source)
    assert leaks(everything_shown(lab, command, old.id)) == []
    assert json.loads(command("import", lab.folder / "results.jsonl", "--json"))["imported"] == 0

    challenge = lab.run(CHALLENGER)
    [holder] = [result for result in challenge.results if result.config.startswith("record:")]
    assert holder.value and "sesame" not in command("show", challenge.id, "--json")
    assert lengths_given(command, challenge.id, holder.config)[:2] == [15, 7]
    for spec in (SPEC, "configs: {again: {from: {record: first-token}}}\nrounds: 1"):
        again = lab.run(spec)
        assert held.fingerprint in {result.fingerprint for result in again.results}
        assert not any(result.config.startswith("record:") for result in again.results)


@pytest.mark.parametrize("value", ["llama-server", "flash-attn", "{folder}"])
def test_a_placeholder_that_is_an_ordinary_word_or_path_spoils_nothing(lab, command, value):
    env = f"{{OPENAI_API_KEY: {value.format(folder=lab.folder)}}}"
    lab.run(f"rounds: 2\nconfigs: {{a: {{env: {env}}}}}\nname: flash-attn")

    [held] = lab.records()
    exported = command("export", "command", held.record_id)
    assert "OPENAI_API_KEY=REDACTED" in exported
    assert f"{lab.bin}/llama-server --model {lab.folder}/target.gguf" in exported
    assert "name: flash-attn" in command("report", "-o", "-")


@pytest.mark.parametrize(
    ("name", "value", "is_one"),
    [
        ("https_proxy", "ada:sesame@proxy:3128", True),
        ("GITHUB_TOKEN_RO", "sesame", True),
        ("APITOKEN", "sesame", True),
        ("GGML_RPC_TOKEN", "sesame", True),
        ("AUTH_HEADER", "Basic c2VzYW1l", True),
        ("TOKEN_LIMIT", "40960", False),
        ("HF_TOKEN_PATH", "/etc/hub", False),
        ("TOKENIZERS_PARALLELISM", "auto", False),
        ("prompt_cache_key", "chat", False),
        ("lora", "/m/sk-slovak-mistral-7b-lora.gguf", False),
    ],
)
def test_what_is_taken_for_a_secret(name, value, is_one):
    assert is_secret(name, value) == is_one


def test_a_secret_among_a_templates_arguments_is_refused(lab):
    flags = """{chat-template-kwargs: '{"api_key": "open-sesame"}'}"""
    with pytest.raises(InputError, match="looks like a secret"):
        lab.submit(f"configs: {{a: {{flags: {flags}}}}}")
