import pytest

from agents.devices.pinning import Pin
from agents.guards.offload import check_offload
from tests.support.synthetic_cards import SyntheticCard

CARD = [SyntheticCard().device]
PIN = Pin(env={}, names=("Vulkan0",))
CPU = Pin(env={}, names=())


def load(layers, on_card_mib=0.41, identity="unknown id"):
    """The lines are b9222's, on the software renderer; the numbers are changed."""
    return (
        "0.00.115.647 I llama_prepare_model_devices: using device Vulkan0 "
        f"(llvmpipe (LLVM 23.1.1, 256 bits)) ({identity}) - 23011 MiB free\n"
        f"0.00.388.002 I load_tensors: offloaded {layers} layers to GPU\n"
        f"0.00.388.048 I load_tensors:      Vulkan0 model buffer size = {on_card_mib:8.2f} MiB\n"
    )


# What b9222 prints with `--device none -ngl 99`.
CLAIMED = (
    "0.00.037.997 I load_tensors: offloaded 3/3 layers to GPU\n"
    "0.00.038.017 I load_tensors:   CPU_Mapped model buffer size =     0.50 MiB\n"
)


@pytest.mark.parametrize(
    ("log", "wanted", "kind"),
    [
        pytest.param(load("3/3"), None, None, id="all"),
        pytest.param(load("3/3"), 999, None, id="more asked than there are"),
        pytest.param(load("2/3"), 2, None, id="part, as asked"),
        pytest.param(load("2/3"), None, "not_offloaded", id="part, when all was asked"),
        pytest.param(load("3/3") + load("0/9"), None, None, id="the drafter stays behind"),
        pytest.param(load("1/3") + load("9/9"), None, "not_offloaded", id="only the drafter"),
        pytest.param(load("3/3", 0) + load("1/3"), None, "not_offloaded", id="only a dry run"),
        pytest.param(CLAIMED, None, "not_offloaded", id="claimed, with no card"),
        pytest.param(load("3/3", identity="0000:01:00.0"), None, None, id="the pinned address"),
        pytest.param(load("3/3", identity="0000:02:00.0"), None, "wrong_card", id="another"),
    ],
)
def test_the_target_must_be_where_it_was_sent(log, wanted, kind):
    finding = check_offload(log, PIN, CARD, wanted)
    assert (finding and finding.kind) == kind


def test_a_cpu_trial_must_not_use_a_card():
    assert check_offload(load("3/3"), CPU, CARD, None).kind == "wrong_card"


def test_a_real_cpu_log_passes_on_the_cpu_and_fails_on_a_card(shared_data):
    log = (shared_data / "llama-cpp/b9222-server-lv4-excerpt.log").read_text()
    assert check_offload(log, CPU, CARD, None) is None
    assert check_offload(log, PIN, CARD, None).kind == "not_offloaded"
