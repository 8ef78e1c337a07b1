"""Wrong output takes no record. The server is real; the models' weights are random."""

import json

import pytest

from orchestrator.cli import following
from tests.support.lab import result_of, verdicts
from tests.support.output_checks import write_swapping_bin
from tests.support.tiny_models import write_tiny_model

pytestmark = pytest.mark.provided

SPEC = """
builds: {{main: {{bin: {bin}}}, {builds}}}
base: {{build: main, model: target, flags: {{threads: 1}}, env: {{LD_PRELOAD: {library}}}}}
configs:
  slow: {{env: {{DELAY_US: 4000}}}}
  {challengers}
workloads: {{own: {workload}}}
rounds: 2
"""
SHORT = "{prompt_tokens: 64, tokens: 16, per_round: 2}"
DRAFTS = "draft: drafter, flags: -t 1 --spec-type draft-simple --draft-p-min 0 --spec-draft-n-max 3"


@pytest.fixture
def run(lab, older_bin, library):
    lab.bin = older_bin("b9222")

    def run(challengers, workload=SHORT, builds="", more=""):
        parts = {"challengers": challengers, "workload": workload, "builds": builds}
        return lab.run(SPEC.format(bin=lab.bin, library=library, **parts) + more)

    return run


def assert_barred(lab, report, config, why):
    result = result_of(report, config)
    assert why in (result.alarm or ""), result.reason
    assert result.value and result.memory_bytes and result.gain > 0
    assert [record.config for record in lab.records()] == ["slow"]
    assert "confirm" not in {attempt.phase for attempt in report.attempts}


@pytest.mark.parametrize(
    ("fault", "workload"),
    [
        ("long", "{prompt_tokens: 64, depths: [128], tokens: 16, per_round: 2}"),
        # Only the end of the reply is past the position.
        ("long", "{prompt_tokens: 60, tokens: 100, per_round: 1}"),
        ("decoding", SHORT),
    ],
)
def test_a_broken_kernel_takes_no_record(lab, run, fault, workload):
    report = run(f"broken: {{env: {{FAULT: {fault}}}}}", workload)
    assert_barred(lab, report, "broken", "slow")
    assert result_of(report, "broken").quality.kl > 0.1


def test_a_build_that_serves_other_weights_takes_no_record(lab, run):
    other = lab.folder / "other.gguf"
    write_tiny_model(other, noise=0.1)
    swapping = write_swapping_bin(lab.folder / "swapping", lab.bin, other)
    report = run("swapped: {build: swapping}", builds=f"swapping: {{bin: {swapping}}}")
    assert_barred(lab, report, "swapped", "by a KL of")


def test_a_broken_verifier_takes_no_record_though_the_spec_has_no_plain_config(
    lab, older_bin, library
):
    lab.bin = older_bin("b9222")
    report = lab.run(
        f"""
        base: {{model: target, {DRAFTS}, env: {{LD_PRELOAD: {library}}}}}
        configs: {{slow: {{env: {{DELAY_US: 8000}}}}, broken: {{env: {{FAULT: verifier}}}}}}
        workloads: {{own: {SHORT}}}
        rounds: 2
    """
    )
    assert_barred(lab, report, "broken", "slow without speculation")
    assert "nats less likely" in result_of(report, "broken").alarm
    [record] = lab.records()
    assert (record.output, record.quality.reference) == ("passed", "slow without speculation")


def test_a_config_that_only_rounds_differently_takes_the_record(lab, run):
    report = run("other: {flags: {flash-attn: off, ubatch-size: 16}}")
    assert verdicts(report) == {"slow": "reference", "other": "record"}
    [record] = lab.records()
    assert record.output == "passed" and record.quality == result_of(report, "other").quality
    assert 0 < record.quality.kl < 0.01 and record.quality.positions == 32


def test_a_smaller_kv_cache_is_priced_against_the_exact_one(real_lab):
    report = real_lab.run("""
        base: {model: target, flags: {threads: 1}}
        configs: {kv: {sweep: {cache-type-k: [q4_0, f16, q8_0]}}}
        workloads: {own: {prompt_tokens: 64, tokens: 16, per_round: 2}}
        rounds: 1
        promotion: off
    """)
    kl = {price.config.partition("=")[2]: price.kl for price in report.studies.quality}
    assert 0 == kl["f16"] < kl["q8_0"] < kl["q4_0"]
    assert all(price.value and price.memory_bytes for price in report.studies.quality)
    assert "Against kv/cache-type-k=f16 at own, kv/cache-type-k=q8_0 has a KL" in report.conclusion


@pytest.mark.parametrize(
    "workload", ["{llama_bench: tg8}", SHORT.replace("}", ", concurrency: 2}")]
)
def test_lanes_of_llama_bench_and_of_concurrent_requests_are_checked_too(lab, run, workload):
    report = run(
        "broken: {env: {FAULT: long}}", workload.replace("64", "100").replace("tg8", "pp128")
    )
    assert_barred(lab, report, "broken", "by a KL of")


def test_a_lane_of_its_own_is_no_way_in_for_garbage(lab, run, command):
    report = run("broken: {env: {FAULT: decoding}, flags: {cache-type-k: q8_0}}")
    assert "on the same weights" in result_of(report, "broken").alarm
    assert [record.config for record in lab.records()] == ["slow"]
    assert "from slow, over 32 positions" in command("logs", report.attempts[-1].id)


def test_a_recheck_finds_that_a_records_output_has_gone_wrong(
    lab, run, library, command, monkeypatch
):
    """The preloaded file stands for a driver: its content is no part of a config."""
    driver = lab.folder / "driver.so"
    driver.write_bytes(library.read_bytes().replace(b"FAULT\0", b"SOUND\0"))
    run(f"fast: {{env: {{LD_PRELOAD: {driver}, FAULT: decoding}}}}")
    assert [record.config for record in lab.records()] == ["fast"]
    driver.write_bytes(library.read_bytes())
    monkeypatch.setattr(following, "_drive", lab.drive)

    [found] = json.loads(command("recheck", "--json"))

    assert found["outcome"] == "stale" and "failed the output check" in found["reason"]
    assert [record.config for record in lab.records()] == ["slow"]
