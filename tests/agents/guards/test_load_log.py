"""The logs are synthetic, in the words of the real ones that tests/agents/devices replays."""

import pytest

from agents.devices.pinning import Pin
from agents.guards.offload import read_placement
from tests.support.synthetic_cards import MIB, SyntheticCard

CARDS = [SyntheticCard(index=index).device for index in range(2)]
PIN = Pin(env={}, names=("CUDA0", "CUDA1"))


def load(*buffers, offloaded=33):
    lines = [f"x: {name} buffer size = {size:8.2f} MiB\n" for name, size in buffers]
    return f"load_tensors: offloaded {offloaded}/33 layers to GPU\n{''.join(lines)}"


def placed(log):
    return read_placement(log, PIN, CARDS, weights_bytes=4000 * MIB)


WEIGHTS = ("CPU_Mapped model", 280), ("CUDA0 model", 3000), ("CUDA1 model", 1000)
CONTEXT = ("CUDA0 KV", 200), ("CUDA1 KV", 50), ("CUDA0 compute", 100), ("CUDA_Host compute", 30)


def test_each_card_has_its_own_buffers_and_none_counts_twice():
    dry_run = load(("CUDA0 model", 0), ("CUDA0 compute", 100))
    drafter = load(("CUDA0 model", 500), ("CUDA0 KV", 20), ("CUDA0 compute", 7), ("CUDA0 KV", 20))
    placement = placed(dry_run + load(*WEIGHTS, *CONTEXT, ("CUDA0 compute", 100)) + drafter)
    assert list(placement.card_bytes.values()) == [(3300 + 527) * MIB, 1050 * MIB]
    assert not placement.on_host


@pytest.mark.parametrize(
    "log",
    [
        load(*WEIGHTS, offloaded=32),
        load(*WEIGHTS, ("CPU KV", 250)),
        load(("CPU_Mapped model", 4280), ("CUDA0 model", 900)),
        load(*WEIGHTS) + load(("CPU_Mapped model", 500), offloaded=0),
    ],
    ids=["a layer", "the cache", "weights, by any flag", "the drafter"],
)
def test_whatever_is_left_to_the_cpu_shows(log):
    assert placed(log).on_host
