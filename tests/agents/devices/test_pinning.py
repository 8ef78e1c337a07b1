import uuid

import pytest

from agents.devices.cpu import CpuReader
from agents.devices.pinning import pin
from agents.protocol.backends import RESERVED_VARIABLES
from agents.protocol.builds import Build
from agents.system.errors import PaddockError
from tests.support.synthetic_cards import SyntheticCard

LLVMPIPE = ("llvmpipe (LLVM 23.1.1, 256 bits)", 24102)
RADV = ("AMD Radeon Graphics (RADV VEGA20)", 32752)
AMDVLK = ("AMD Radeon Pro VII", 32752)
INTEGRATED = ("AMD Radeon Graphics (RADV RAPHAEL_MENDOCINO)", 11000)
L4 = ("Synthetic L4", 23034)


def build(backend):
    unknown = dict.fromkeys(("bin_folder", "arch", "toolchain", "commit", "binary_sha256"), "")
    return Build(key=uuid.uuid4().hex, backend=backend, **unknown)


def vulkan(*devices, prime=None):
    """A synthetic raw list of Vulkan devices, printed as a real server prints it."""

    def list_devices(env):
        list_devices.calls += 1
        shown = (prime or {}).get(env.get("DRI_PRIME"), devices)
        chosen = shown[int(env["GGML_VK_VISIBLE_DEVICES"]) :][:1]
        lines = [f"  Vulkan0: {name} ({mib} MiB, {mib} MiB free)" for name, mib in chosen]
        return "\n".join(["Available devices:", *lines, "  BLAS: MKL (0 MiB, 0 MiB free)"])

    list_devices.calls = 0
    return list_devices


@pytest.mark.parametrize(
    ("arch", "variable", "names"),
    [
        ("sm_89", "CUDA_VISIBLE_DEVICES", ("CUDA0", "CUDA1")),
        ("gfx906", "ROCR_VISIBLE_DEVICES", ("ROCm0", "ROCm1")),
        ("bmg-g31", "ZE_AFFINITY_MASK", ("SYCL0", "SYCL1")),
    ],
)
def test_cards_are_exposed_through_variables_that_a_spec_cannot_set(arch, variable, names):
    cards = [SyntheticCard(arch, index=n) for n in (1, 3)]
    found = pin(cards, build(cards[0].device.backend), vulkan())
    assert (found.env[variable], found.names) == ("1,3", names)
    assert found.env.keys() - RESERVED_VARIABLES <= {
        "ZES_ENABLE_SYSMAN",
        "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS",
    }


@pytest.mark.parametrize("backend", ["cuda", "cpu"])
def test_a_backend_is_refused_for_another_vendors_card(backend):
    with pytest.raises(PaddockError, match="backend: hip"):
        pin([SyntheticCard("gfx906")], build(backend), vulkan())


def test_the_cpu_has_no_names_but_under_vulkan_is_the_software_renderer():
    cpu = [CpuReader("lab")]
    assert pin(cpu, build("cpu"), vulkan()).names == ()
    found = pin(cpu, build("vulkan"), vulkan(L4, LLVMPIPE))
    assert (found.env, found.names) == ({"GGML_VK_VISIBLE_DEVICES": "1"}, ("Vulkan0",))


def test_a_card_is_found_once_among_renderers_and_second_drivers():
    listing, one_build = vulkan(LLVMPIPE, AMDVLK, INTEGRATED, L4, RADV), build("vulkan")
    for _ in range(2):
        found = pin([SyntheticCard("gfx906")], one_build, listing)
        assert (found.env, listing.calls) == ({"GGML_VK_VISIBLE_DEVICES": "4"}, 6)


def test_mesa_tells_twins_apart_by_their_address():
    listing = vulkan(RADV, RADV, prime={"pci-0000_02_00_0!": (RADV,)})
    assert pin([SyntheticCard("gfx906", index=1)], build("vulkan"), listing).env == {
        "DRI_PRIME": "pci-0000_02_00_0!",
        "GGML_VK_VISIBLE_DEVICES": "0",
    }


def test_twins_that_cannot_be_told_apart_are_refused_unless_both_are_wanted():
    twins = [SyntheticCard(index=n) for n in (0, 1)]
    with pytest.raises(PaddockError, match="tell them apart"):
        pin(twins[:1], build("vulkan"), vulkan(L4, L4))
    assert pin(twins, build("vulkan"), vulkan(L4, L4)).names == ("Vulkan0", "Vulkan1")


def test_a_card_never_falls_back_to_the_software_renderer():
    with pytest.raises(PaddockError, match="it sees llvmpipe"):
        pin([SyntheticCard("gfx906")], build("vulkan"), vulkan(LLVMPIPE))
