"""Imported by the embedded Ray's one worker as it starts, so that the agent finds it ready."""

import gc
from importlib import import_module

from orchestrator.cluster import ray_runtime

ray_runtime.skip_unused_serializers()
# What the imports make is never garbage, and a search through it could stall a timed request.
gc.disable()
import_module(ray_runtime.AGENT_MODULE)
gc.freeze()
gc.enable()
