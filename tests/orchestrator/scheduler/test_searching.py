"""Whole searches, with the real scheduler, agent and store. Every speed is synthetic."""

import json
import sys

import pytest

from agents.system.errors import InputError
from orchestrator import api
from orchestrator.model.figures import Estimate
from orchestrator.render.studies.recommendation import search_sections
from orchestrator.scheduler.observer import Observer
from orchestrator.spec.load import load_spec
from tests.orchestrator.exchange.result_files import paddock
from tests.support.lab import result_of, verdicts
from tests.support.shaped_models import Shape, write_shaped_model
from tests.support.synthetic_cards import MIB, SyntheticCard

SPEEDS = "search: {over: {env.STAND_IN_TPS: [1000, 1500, 2000]}, serve_with: --port 9000}\n"
ONE_PROMPT = "workloads: {mixed: {suite: mixed, tokens: 8, limit: 1}}\n"


def start(tps=1000, flags="--ctx-size 2048"):
    return f"{ONE_PROMPT}configs: {{mine: {{flags: {flags}, env: {{STAND_IN_TPS: {tps}}}}}}}\n"


def phases(report):
    return list(dict.fromkeys(attempt.phase for attempt in report.attempts))


def wrapped(lab, code, flags):
    """A server that first runs `code`, which may set `tps` or exit, and that has these flags."""
    server = lab.bin / "llama-server"
    text = server.read_text().replace("--host HOST", "\n".join([*flags, "--host HOST"]))
    before = f"if '--help' not in sys.argv:\n    exec({code!r})\n"
    server.write_text(
        text.replace('if __name__ == "__main__":', f'{before}if __name__ == "__main__":')
    )


def test_the_answer_is_proven_on_rounds_that_the_search_never_saw(lab, command, tmp_path):
    report = lab.run(start() + SPEEDS)

    found = report.recommendation
    assert (found.config, found.changed, found.kl) == ("tuned/env.STAND_IN_TPS=2000", True, 0)
    assert found.gain_low < found.gain < found.gain_high and found.gain == pytest.approx(
        1, abs=0.01
    )
    assert found.command.startswith("env STAND_IN_TPS=2000 ") and found.command.endswith(" 9000")
    assert "--ctx-size 2048" in found.command and report.recommendations == (found,)
    assert phases(report) == ["screen", "race", "check", "confirm", "fill"]
    assert [record.config for record in lab.records()] == [found.config]
    assert result_of(report, found.config).evidence.stage == "confirm"
    assert not any(name.startswith("probe") for name in verdicts(report))
    assert report.conclusion.startswith("Faster by 100% (")
    # Whatever reads the store takes the probes in its stride.
    assert found.command in command("show", report.id)
    assert "filling its context" in command("logs", report.id)
    rows = map(json.loads, command("export", "samples", "--format", "jsonl").splitlines())
    assert {row["counts"] for row in rows if row["phase"] == "screen"} == {False}
    command("report", report.id, "-o", tmp_path / "report.md")
    published = (tmp_path / "report.md").read_text()
    assert found.command.removesuffix(" --port 9000") + "\n" in published
    assert "--port 9000" not in published
    (tmp_path / "again.yaml").write_text(published.split("```yaml\n")[1].partition("```")[0])
    assert load_spec(tmp_path / "again.yaml").plan.search.serve_with == ()


def test_the_best_start_is_kept_and_exported_as_its_user_serves_it(lab, command, tmp_path):
    # The record is older than the search, and so is its experiment's plan.
    lab.run(start(2000) + "rounds: 2")
    own = "--host 0.0.0.0 --port 9000 --api-prefix /ai --seed 7, add_again: [api-key, host]"
    report = lab.run(start(2000) + SPEEDS.replace("--port 9000", own))

    found = report.recommendation
    assert (found.config, found.changed, found.gain) == ("mine", False, 0)
    assert found.summary.startswith("Keep what you have") and "fill" not in phases(report)
    [record] = [each.record_id for each in lab.records()]
    _, service, reminder = (advice.text for advice in report.advice)
    assert record in service and reminder.startswith("Add your --api-key and --host again")
    assert found.command.endswith("--host 0.0.0.0 --port 9000 --api-prefix /ai --seed 7")
    published = api.report_data(report.id).report
    assert published.recommendation.command == found.command.partition(" --host")[0]
    assert reminder not in (advice.text for advice in published.advice)
    command("report", report.id, "-o", tmp_path / "report.html")
    assert "0.0.0.0" not in (tmp_path / "report.html").read_text()
    unit = paddock("export", "systemd", record)
    assert "--port 9000" in unit.stdout and "8080" not in unit.stdout and reminder in unit.stderr
    assert "0.0.0.0" not in unit.stdout and "has --host 0.0.0.0, which you can add" in unit.stderr
    assert "--host ::" in command("export", "command", record, "--host", "::")
    line = command("export", "command", record, "--port", "1")
    assert line.endswith("--host 127.0.0.1 --api-prefix /ai --seed 7 --port 1\n")
    assert command("export", "command", record, "--public").endswith("--port 8080\n")
    entry = command("export", "llama-swap", record)
    assert "--seed 7" in entry and "9000" not in entry and "/ai" not in entry
    preset = command("export", "preset", record)
    assert "models.ini --port 9000 --api-prefix /ai\n" in preset and "seed = 7" in preset
    assert "port =" not in preset


def test_a_record_holder_with_another_context_is_neither_the_start_nor_the_answer(lab, command):
    lab.run(start(5000, "--ctx-size 4096"))

    report = lab.run(start() + SPEEDS)

    found = report.recommendation
    assert found.config == "tuned/env.STAND_IN_TPS=2000" and "prove" in phases(report)
    assert found.gain == pytest.approx(1, abs=0.01) and "--ctx-size 2048" in found.command
    assert [record.recipe.env for record in lab.records()] == [{"STAND_IN_TPS": "5000"}]
    assert found.faster_record.gain.value == pytest.approx(4, abs=0.05)
    assert f"`paddock export command {lab.records()[0].record_id}`" in " ".join(
        command("show", report.id).split()
    )
    assert found.reference == "record:mine"


def test_a_faster_config_with_wrong_output_is_passed_over(lab):
    wrapped(
        lab, "if os.environ['STAND_IN_TPS'] == '2000': os.environ['STAND_IN_WRONG_ON'] = ''", []
    )

    found = lab.run(start() + SPEEDS).recommendation

    assert found.config == "tuned/env.STAND_IN_TPS=1500"
    [wrong] = [each for each in found.candidates if each.config.endswith("=2000")]
    assert "differs from the output" in wrong.why_not


@pytest.mark.parametrize(("max_kl", "answer"), [(5, "q4_0"), (1e-9, "q8_0")])
def test_quality_is_traded_only_within_the_budget(lab, max_kl, answer):
    code = """
kind = option('--cache-type-k', 'f16')
os.environ['STAND_IN_TPS'] = {'f16': '1000', 'q8_0': '1500', 'q4_0': '2000'}[kind]
os.environ.update({'STAND_IN_WRONG_ON': ''} if kind == 'q4_0' else {})"""
    wrapped(lab, code, [])
    search = f"search: {{over: {{cache-type-k: [q8_0, q4_0]}}}}\nquality: {{max_kl: {max_kl:f}1}}"

    report = lab.run(start() + search)

    found = report.recommendation
    assert found.config == f"tuned/cache-type-k={answer}" and found.kl <= max_kl + 1e-6
    assert "at a KL of" in found.summary and "prove" in phases(report)
    [row] = [each for each in found.candidates if each.config == found.config]
    assert row.shown_gain.value == pytest.approx(found.gain)
    assert len({record.lane for record in lab.records()}) == 3
    assert (found.reference, found.faster_record) == ("mine", None)
    # As if the budget had left each a single round, in a lane that had its reference already.
    once = row.model_copy(update={"shown_gain": Estimate(-0.264, None, None)})
    cut = found.model_copy(update={"candidates": (once,), "reference": "record:old"})
    whole, short = (repr(search_sections(each, "decode_tps")) for each in (found, cut))
    assert "'reference'" in whole and "~" not in whole
    assert "~ −26.4%" in short and "one round" in short
    assert "closer to record:old" in short and "'reference'" not in short


def test_it_goes_on_after_an_interruption_and_screens_nothing_twice(lab):
    class Stop(Observer):
        def attempted(self, attempt):
            if len(lab.report().attempts) == 2:
                raise KeyboardInterrupt

    experiment_id = lab.submit(start() + SPEEDS)
    with pytest.raises(KeyboardInterrupt):
        lab.drive(experiment_id, Stop())
    report = lab.drive(experiment_id)

    screened = [a.config for a in report.attempts if a.phase == "screen" and a.state == "ok"]
    assert len(screened) == len(set(screened)) and report.recommendation.changed


def test_a_start_that_crashes_ends_the_search_with_its_cause(lab):
    crashing = "configs: {mine: {env: {STAND_IN_FAULT: segfault}}}\n"
    report = lab.run(crashing + SPEEDS)

    assert report.recommendation is None and verdicts(report) == {"mine": "invalid"}
    assert len(report.attempts) == 2


def test_one_crash_of_the_start_waives_no_proof(lab):
    code = f"""
starts = Path('{lab.folder}/starts')
if os.environ['STAND_IN_TPS'] == '1000':
    starts.write_text(starts.read_text() + '.' if starts.exists() else '')
    if len(starts.read_text()) == 2:
        sys.exit(1)"""
    wrapped(lab, code, [])

    report = lab.run(start() + SPEEDS.replace("serve_with: --port 9000", "trials: 3"))

    assert verdicts(report)["mine"] == "invalid"
    assert report.recommendation is None and "fill" not in phases(report)


def test_a_budget_that_the_first_probe_spends_ends_the_search_with_its_reason(lab):
    report = lab.run(start() + SPEEDS + "budget: 0.01s")

    assert report.state != "running" and report.recommendation is None
    assert len(report.attempts) == 1 and "`budget` ran out" in " ".join(report.notes)


def test_a_faster_config_with_less_context_or_other_samplers_is_not_the_answer(lab):
    wrapped(lab, "", ["--repeat-penalty N"])
    faster = "env: {STAND_IN_TPS: 3000}"
    report = lab.run(f"""
        {ONE_PROMPT}
        configs:
          mine: {{flags: --ctx-size 4096 --repeat-penalty 1.3}}
          short: {{flags: --ctx-size 2048 --repeat-penalty 1.3, {faster}}}
          plain: {{flags: --ctx-size 4096, {faster}}}
        search: {{over: {{env.STAND_IN_TPS: [900]}}, trials: 2}}
        quality: {{max_kl: 1}}
    """)

    assert verdicts(report)["short"] == "record" and not report.recommendation.changed


def test_on_a_card_too_small_for_a_moe_it_finds_the_ridge(lab):
    # A block's experts take 6 MiB, and so do 1024 tokens of a micro-batch.
    moe = Shape("qwen3moe", "F16", 8, 256, 256, 2, 2, 32, 380, experts=16)
    write_shaped_model(lab.folder / "target.gguf", moe, hollow=True)
    lab.readers = [SyntheticCard(vram_bytes=(640 + 52) * MIB)]
    lab.readers[0].server_bytes = 40 * MIB
    fitter = lab.bin / "llama-fit-params"
    fitter.write_text(f"""#!{sys.executable} -IS
import sys
ubatch = int(dict(zip(sys.argv, sys.argv[1:])).get('--ubatch-size', 512))
help = '--fit-print [on|off]\\n--ubatch-size N'
logits_mib = 4 * 380 * ubatch / 2**20
print(help if '--help' in sys.argv else f'CUDA0 0 0 {{int(6 * ubatch / 1024 + logits_mib)}} ')
""")
    fitter.chmod(0o755)
    code = """
ubatch, moved = int(option('--ubatch-size', 512)), int(option('--n-cpu-moe', 0))
if moved < {256: 3, 512: 3, 1024: 3, 2048: 4, 4096: 6}[ubatch]:
    sys.exit(log('CUDA error: out of memory') or 1)
speed = {256: 600, 512: 1000, 1024: 1500, 2048: 2100, 4096: 2200}[ubatch]
os.environ['STAND_IN_TPS'] = str(speed * 0.92 ** moved)"""
    wrapped(lab, code, ["--ubatch-size N", "--batch-size N", "--n-cpu-moe N"])
    goal = "workloads: {long: {prompt_tokens: 4096, tokens: 8, per_round: 1}}\n"
    search = "search: {also: {threads: null, env.GGML_CUDA_GRAPH_OPT: null}}"

    report = lab.run(f"configs: {{mine: {{flags: --ctx-size 5120 --n-cpu-moe 8}}}}\n{goal}{search}")

    command = report.recommendation.command
    assert "--ubatch-size 2048" in command and "--n-cpu-moe 4 " in command
    assert report.recommendation.gain == pytest.approx(2.1 / 0.92**4 - 1, rel=0.01)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("search: {over: {ctk: [q8_0]}}", "changes the output. Say how much"),
        ("search: {over: {model: [drafter]}}", "changes the output. Say how much"),
        ("search: {over: {c: [512]}}", "is what a search keeps"),
        ("search: {over: {top-k: [1]}}\nquality: {max_kl: 1}", "is what a search keeps"),
        ("search: {serve_with: -c 99999}", "another command than the one measured"),
        ("search: {serve_with: --api-key=abc}", "looks like a secret"),
        ("search: {start: nobody}", 'there is no config "nobody"'),
        ("search: {over: {}}", "names no knob"),
        ("search: {over: everything}", "must be auto, or knobs"),
        ("search: {over: {cards: [0]}}", "must be a list of numbers of cards"),
        ("search: {serve_with: --api-key an-invented-key-0123456789}", "looks like a secret"),
        ("quality: {max_kl: 0.1}", "is a search's budget"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(lab, body, message):
    with pytest.raises(InputError, match=message):
        lab.submit(body)


def test_a_start_is_not_held_against_a_record_of_its_own_command(lab, command):
    lab.run(start(2000) + "rounds: 2")

    # The command that `tune` prints spells out what Paddock had pinned.
    report = lab.run(start(2000, "--ctx-size 2048 --parallel 1") + SPEEDS)

    assert report.conclusion.startswith("Keep what you have")
    assert "mine runs the same command as record:mine" in command("show", report.id, "--all")
