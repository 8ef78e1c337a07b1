"""Whole trials with the stand-in server, on a synthetic card in a synthetic host."""

import pytest

from agents.protocol.config import Point
from agents.system import folders
from agents.system.hashing import remember_sha256
from tests.support.one_trial import attempt
from tests.support.shaped_models import SHAPES, write_shaped_model
from tests.support.synthetic_cards import GIB, MIB, SyntheticCard, SyntheticCpu

LONG_ENOUGH = [Point(name="long", prompts=("Hello",), tokens=400)]
SOME_LAYERS = {"n-gpu-layers": "1"}


@pytest.fixture(autouse=True)
def card(lab):
    folders.host_file().write_text("guards: {cool_down_s: 0}")
    lab.readers = [SyntheticCard("gfx906")]
    return lab.readers[0]


@pytest.fixture
def many_experts(lab, monkeypatch):
    """3.8 GiB of experts beside 0.3 GiB of other weights."""
    monkeypatch.setattr("tests.support.shaped_models.add_vocabulary", lambda *_: None)
    monkeypatch.setattr("agents.engine.dialect.Dialect.render", render_any_flag)
    model = write_shaped_model(lab.folder / "target.gguf", SHAPES["qwen3-moe"], hollow=True)
    # Hashing the hole would take most of the test's time.
    remember_sha256(model, "0" * 64)


def render_any_flag(_, name, value):
    return [f"--{name}"] if isinstance(value, bool) else [f"--{name}", value]


@pytest.mark.parametrize(
    ("flags", "host", "outcome"),
    [
        ({}, {"cores": 32, "foreign_cores": 8}, "ok"),
        ({}, {"cores": 2, "foreign_cores": 2}, "rejected"),
        ({}, {"cores": 4, "foreign_cores": 3, "waiting": 0.3}, "rejected"),
        ({}, {"page_ins_per_s": 5000}, "rejected"),
        (SOME_LAYERS, {"cores": 32, "foreign_cores": 0.5}, "ok"),
        (SOME_LAYERS, {"cores": 32, "foreign_cores": 8}, "rejected"),
    ],
)
def test_the_host_is_held_to_what_the_config_needs_of_it(lab, flags, host, outcome):
    result = attempt(lab, points=LONG_ENOUGH, flags=flags, cpu=SyntheticCpu(**host))
    assert result.outcome == outcome, result.reason
    if outcome == "rejected":
        assert (result.cause, result.reason.split()[:2]) == ("shared", ["Synthetic", "CPU"])


@pytest.mark.parametrize(("flags", "named"), [({}, None), (SOME_LAYERS, "Synthetic CPU")])
def test_the_hosts_cpu_is_named_only_where_it_computes(lab, card, flags, named):
    [device] = attempt(lab, flags=flags, cpu=SyntheticCpu()).setting.devices
    assert device == card.device.model_copy(update={"host_cpu": named})


@pytest.mark.usefixtures("many_experts")
@pytest.mark.parametrize("flags", [{"cpu-moe": True}, {"override-tensor": "exps=CPU"}])
def test_experts_on_the_cpu_must_fit_in_ram_and_need_not_fit_on_the_card(lab, flags):
    lab.readers = [SyntheticCard("gfx906", vram_bytes=GIB)]
    lab.readers[0].server_bytes = 500 * MIB
    fits, too_big = (
        attempt(lab, flags=flags, preflight=False, cpu=SyntheticCpu(ram_bytes=gib * GIB))
        for gib in (5, 3)
    )
    assert (fits.outcome, fits.setting.devices[0].host_cpu) == ("ok", "Synthetic CPU")
    assert (too_big.cause, too_big.setting.command) == ("does_not_fit", ())
    # 12 blocks × 3 × 128 × 2048 × 768 values, at 18 bytes for 32.
    assert "3,888 MiB (what it leaves in the host's RAM)" in too_big.reason
    assert "3,072 MiB free on Synthetic CPU" in too_big.reason
