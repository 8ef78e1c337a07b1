"""Real llama-fit-params, on synthetic models that have a hole in place of their weights."""

import re
from dataclasses import replace

import pytest

from agents.engine.dialect import Dialect
from agents.engine.fitter import Fitter
from agents.engine.server import ask_binary
from agents.models.header import read_header
from agents.models.memory import ServingShape, estimate_memory
from agents.protocol.tensor_placement import overrides_of
from agents.system.progress import Progress
from tests.support.shaped_models import SHAPES, write_shaped_model

pytestmark = pytest.mark.provided
MOE = replace(SHAPES["qwen3-moe"], vocabulary=1000)


@pytest.fixture
def fitter(older_bin, tmp_path):
    """Its card is Vulkan's software device, whose memory is the host's."""
    program = older_bin("b9222") / "llama-fit-params"
    env = {"GGML_VK_VISIBLE_DEVICES": "0", "HOME": str(tmp_path)}

    def ask(arguments):
        return ask_binary([str(program), *arguments], env, Progress())

    return Fitter(Dialect.from_help(ask(["--help"])), ask)


def flags_of(path, shape):
    model = write_shaped_model(path / "a.gguf", shape, hollow=True)
    # The last is the server's alone.
    return {"model": str(model), "device": "Vulkan0", "c": "4096", "cache-ram": "0"}


def test_a_model_that_fits_needs_no_placement(fitter, tmp_path):
    assert fitter.placement(flags_of(tmp_path, replace(MOE, blocks=1)) | {"fitt": "1"}) == {}


def test_a_model_of_twice_the_room_leaves_experts_behind_until_the_rest_fits(fitter, tmp_path):
    free_mib = int(re.search(r"Vulkan0: .* (\d+) MiB free", fitter.ask(["--list-devices"]))[1])
    # 8 GiB for a model of 16, so that what other tests take meanwhile changes little.
    flags = flags_of(tmp_path, replace(MOE, blocks=48)) | {"fitt": str(max(free_mib - 8192, 1))}

    placement = fitter.placement(flags)

    assert placement["n-gpu-layers"] == "49" and "exps=CPU" in placement["override-tensor"]
    shares = fitter.shares(flags | placement)
    assert shares["Host"].weights_bytes > 1 << 30
    shape = ServingShape(4096, overrides=overrides_of(placement.items()))
    ours = estimate_memory(read_header(tmp_path / "a.gguf"), None, shape)
    assert ours.weights_bytes == pytest.approx(shares["Vulkan0"].weights_bytes, abs=1 << 20)
    assert ours.floor.cache == shares["Vulkan0"].cache_bytes
