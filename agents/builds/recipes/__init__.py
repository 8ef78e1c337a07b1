"""One recipe per backend, in a module of its name: its CMake options, toolchain and devices."""

from importlib import import_module

from agents.builds.recipes.recipe import Recipe
from agents.protocol.backends import BACKENDS, Backend

RECIPES: dict[Backend, Recipe] = {
    name: import_module(f"{__name__}.{name}").RECIPE for name in BACKENDS
}
