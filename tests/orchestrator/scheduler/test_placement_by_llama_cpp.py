"""A synthetic card, the stand-in server and a stand-in for llama-fit-params."""

import shlex

import pytest

from agents.system import folders
from agents.system.errors import InputError, PaddockError
from orchestrator import api
from tests.support.lab import TOLERANT_HOST, result_of, verdicts
from tests.support.synthetic_cards import INTRUDER, MIB, SyntheticCard
from tests.support.tiny_models import write_tiny_model

# It moves experts when the margin is over 1024 MiB, or when the file "small" lies beside it.
FITTER = r"""#!/bin/sh
here=${0%/*}
case "$*" in *--help*) printf '%s\n' '--model FILE' '--ctx-size N' '--parallel N' '--fit-target M' \
    '--n-gpu-layers N'; exit;; esac
echo "$*" >> "$here/asked"
[ -e "$here/broken" ] && { echo "failed to fit CLI arguments to free memory"; exit 1; }
for margin; do :; done
if [ -e "$here/small" ] || [ "$margin" -gt 1024 ]; then
    printf '%s\n' '-c 2048 -ngl 3 -ot "blk\.0\.ffn_down.*=CPU,blk\.1\.ffn_.*=CPU"'
else echo '-c 2048 -ngl -1'; fi
"""
RULES = r"blk\.0\.ffn_down.*=CPU,blk\.1\.ffn_.*=CPU"


@pytest.fixture
def lab(lab):
    lab.readers = [SyntheticCard()]
    server = lab.bin / "llama-server"
    more = "-ot,   --override-tensor RULES\n-fit,  --fit [on|off]\n--host HOST"
    server.write_text(server.read_text().replace("--host HOST", more))
    (lab.bin / "llama-fit-params").write_text(FITTER)
    (lab.bin / "llama-fit-params").chmod(0o755)
    return lab


def asked(lab):
    log = lab.bin / "asked"
    return log.read_text().splitlines() if log.exists() else []


def commands(report, config):
    return {shlex.join(a.command) for a in api.get_logs(report.id, None) if a.config == config}


def test_it_is_chosen_once_for_the_largest_context_and_pinned_and_shown(lab):
    (lab.bin / "small").touch()
    workloads = "workloads: {w: {prompt_tokens: 32, tokens: 4, per_round: 1, depths: [0, 3000]}}"

    report = lab.run(f"rounds: 2\nconfigs: {{plain: {{flags: -ngl auto --fit on}}}}\n{workloads}")

    [question] = asked(lab)
    assert "--ctx-size 4096" in question and "--n-gpu-layers" not in question
    pinned = f"--n-gpu-layers 3 --override-tensor {shlex.quote(RULES)}"
    assert all(pinned in each and "--fit off" in each for each in commands(report, "plain"))
    assert (
        "In plain, the placement was chosen to fit Synthetic L4: n-gpu-layers 3 and "
        "override-tensor, which keeps parts of 2 of the layers in RAM."
    ) in report.notes


def test_a_holder_defends_its_record_as_it_was_measured(lab):
    lab.run("configs: {plain: {}}")
    (lab.bin / "small").touch()

    report = lab.run("rounds: 2\nconfigs: {plain: {}}")

    assert len(asked(lab)) == 2
    assert all("--n-gpu-layers 999" in each for each in commands(report, "record:plain"))
    assert {"plain", "record:plain"} == set(verdicts(report))


def test_a_model_that_fits_is_the_config_that_it_is_without_the_fitter(lab):
    fitter = (lab.bin / "llama-fit-params").rename(lab.folder / "away")
    lab.run("configs: {plain: {}}")
    fitter.rename(lab.bin / "llama-fit-params")

    report = lab.run("rounds: 1\nconfigs: {plain: {}}")

    assert asked(lab) and set(verdicts(report)) == {"plain"}
    assert not any("chosen to fit" in note for note in report.notes)


def test_a_sweep_over_the_margin_gives_each_value_its_own_placement(lab):
    report = lab.run("rounds: 1\nconfigs: {m: {sweep: {fit-target: [512, 4096]}}}")

    [narrow], [wide] = (commands(report, f"m/fit-target={mib}") for mib in (512, 4096))
    assert "--n-gpu-layers 999" in narrow and "--n-gpu-layers 3" in wide
    assert "fit-target" not in narrow + wide


@pytest.mark.parametrize("more", ["base: {model: target, flags: -ncmoe 3}", "devices: cpu"])
def test_a_sweep_over_a_margin_that_nothing_reads_is_refused(lab, more):
    with pytest.raises(InputError, match="sweeps fit-target, which does nothing"):
        lab.submit(f"configs: {{m: {{sweep: {{fitt: [512, 4096]}}}}}}\n{more}")


def test_a_config_that_places_the_model_itself_is_left_alone(lab):
    own = "{a: {flags: -ngl 2}, b: {flags: -ot x=CPU}, c: {flags: --fit off}}"
    report = lab.run(f"rounds: 1\nconfigs: {own}")

    assert not asked(lab) and {a.state for a in report.attempts} == {"ok"}


def test_room_is_left_for_a_drafter_which_the_fitter_cannot_see(lab):
    path = write_tiny_model(lab.folder / "drafter.gguf", embedding=256, blocks=4)
    lab.run("rounds: 1\nconfigs: {d: {draft: drafter}}")

    # Four blocks keep 256 keys and as many values for each of 2048 tokens.
    needed_mib = path.stat().st_size / MIB + 8
    assert int(asked(lab)[0].split()[-1]) == pytest.approx(1024 + needed_mib, abs=1.5)


def test_nothing_is_pinned_for_the_memory_that_an_intruder_leaves(lab):
    folders.host_file().write_text(TOLERANT_HOST.replace("}", ", holder_wait_s: 0}"))
    (lab.bin / "small").touch()
    lab.readers[0].others = (INTRUDER,)
    experiment_id = lab.submit("rounds: 1\nconfigs: {plain: {}}")
    with pytest.raises(PaddockError, match="intruder"):
        lab.drive(experiment_id)

    lab.readers[0].heal()
    (lab.bin / "small").unlink()
    assert all("--n-gpu-layers 999" in c for c in commands(lab.drive(experiment_id), "plain"))


def test_a_fitter_that_fails_is_named_only_when_all_layers_cannot_fit(lab):
    (lab.bin / "broken").touch()
    report = lab.run("rounds: 1\nconfigs: {plain: {}, huge: {flags: -c 100000000}}")

    assert {(a.config, a.state) for a in report.attempts} == {("plain", "ok")}
    reason = result_of(report, "huge").reason
    assert "llama-fit-params" in reason and "failed to fit" in reason and "can't fit" in reason


def test_without_the_fitter_the_refusal_says_how_to_keep_experts_in_ram(lab):
    (lab.bin / "llama-fit-params").unlink()
    lab.readers = [SyntheticCard(vram_bytes=200 * MIB)]

    reason = result_of(lab.run("rounds: 1\nconfigs: {plain: {}}"), "plain").reason

    assert "n-cpu-moe" in reason and "put llama-fit-params beside llama-server" in reason


@pytest.mark.parametrize("flags", ["--fit on", "--fit-target 512"])
def test_without_the_fitter_a_config_that_asks_for_it_is_refused(lab, flags):
    (lab.bin / "llama-fit-params").unlink()
    report = lab.run(f"rounds: 1\nconfigs: {{asks: {{flags: {flags}}}}}")

    assert "this build has no llama-fit-params" in result_of(report, "asks").reason


def test_slots_that_share_a_cache_are_one_slot_to_the_fitter(lab):
    server = lab.bin / "llama-server"
    server.write_text(server.read_text().replace("--host HOST", "--kv-unified\n--host HOST"))
    lab.run("rounds: 1\nconfigs: {shared: {flags: --ctx-size 4096 --parallel 4 --kv-unified}}")

    assert "--ctx-size 4096 --parallel 1" in asked(lab)[0]
