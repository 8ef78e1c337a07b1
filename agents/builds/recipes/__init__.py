"""One recipe per backend: its CMake options, and how to find and vet its toolchain."""

from agents.builds.recipes import cpu, cuda, hip, sycl, vulkan
from agents.builds.recipes.recipe import Recipe
from agents.protocol.backends import Backend

RECIPES: dict[Backend, Recipe] = {
    "cpu": cpu.RECIPE,
    "cuda": cuda.RECIPE,
    "hip": hip.RECIPE,
    "sycl": sycl.RECIPE,
    "vulkan": vulkan.RECIPE,
}
