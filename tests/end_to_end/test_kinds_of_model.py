"""Tiny synthetic models of each kind, from a spec to a record, on real llama-server."""

import re

import pytest

from orchestrator import api
from tests.support.lab import result_of
from tests.support.output_checks import check_every_config
from tests.support.shaped_models import Shape, write_shaped_model
from tests.support.tiny_drafters import write_tiny_mtp_model

MOE = Shape("qwen3moe", "F16", 2, 64, 64, 2, 2, 32, 380, experts=16)
SLIDING = Shape("gemma3", "F16", 6, 64, 128, 2, 2, 32, 380, window=64)
KINDS = {
    "moe": (lambda path: write_shaped_model(path, MOE), "--n-cpu-moe 1", "n_expert +?= 16"),
    "sliding": (lambda path: write_shaped_model(path, SLIDING), "--swa-full", "SWA KV cache"),
    "hybrid": (write_tiny_mtp_model, "--spec-type draft-mtp", "RS buffer"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_measured_at_depth_and_its_output_is_checked(real_lab, kind):
    write, flags, mark = KINDS[kind]
    write(real_lab.folder / "target.gguf")
    # The depth is past the window and the first micro-batch.
    spec = f"""
        base: {{model: target, flags: -t 1}}
        configs: {{plain: {{}}, other: {{flags: {flags}}}}}
        workloads: {{deep: {{prompt_tokens: 48, tokens: 16, per_round: 2, depths: [600]}}}}
        rounds: 2
        promotion: {{margin: 90%}}
    """

    report = real_lab.run(spec)
    check_every_config(report.id, real_lab.drive)

    report, logs = real_lab.report(report.id), api.get_logs(report.id, None)
    assert not [a.reason for a in logs if a.state in ("failed", "rejected")]
    samples = [s for a in logs for m in a.measurements for s in m.samples]
    assert {(s.cached_tokens, s.prompt_tokens, s.output_tokens) for s in samples} == {(600, 48, 16)}
    assert re.search(mark, logs[0].log)
    other = result_of(report, "other")
    assert other.quality.kl < 1e-3 and not other.alarm
    assert [record.config for record in real_lab.records()] == ["plain"]
