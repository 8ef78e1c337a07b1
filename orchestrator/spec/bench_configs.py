"""Refusing, before anything is built, a config that its llama_bench workload could not run."""

from collections.abc import Sequence

from agents.contract import Config
from agents.engine.bench_flags import bench_refusal
from agents.models.request import ModelRequest
from orchestrator.spec.document import Document
from orchestrator.spec.plan import PlannedConfig, Settled


def check_bench_configs(workload: str, configs: Sequence[PlannedConfig], doc: Document) -> None:
    for config in configs:
        for selector in {None: None} | dict.fromkeys(layer.selector for layer in config.layers):
            settled = Settled.of(x for x in config.layers if x.selector in (None, selector))
            draft = ModelRequest() if settled.draft else None
            # The refusal reads nothing else, and the build is not known yet.
            asked = Config.model_construct(flags=settled.flags, draft=draft)  # type: ignore[call-arg]
            if refusal := bench_refusal(asked):
                where = f" on {selector}" if selector else ""
                raise doc.error(("workloads", workload), f"{config.name}{where}: {refusal}")
