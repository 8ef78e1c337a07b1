"""Where an experiment sets two models side by side: everything that differs between them."""

from collections.abc import Iterator

from agents.protocol.models import ModelFile
from agents.system.frozen import Frozen
from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.results.differences import Difference, differences
from orchestrator.results.measured import Measured
from orchestrator.store.tables import ConfigRow


class ModelPair(Frozen):
    configs: tuple[str, str]
    """The two that are most alike, one on each model."""
    differences: tuple[Difference, ...]
    causes: int
    """How many of them could be changed apart. A file's name, hash and size go together."""


def model_pairs(measured: Measured) -> Iterator[ModelPair]:
    prepared = [
        row
        for row in measured.past.configs
        if row.prepared and row.role in ("baseline", "challenger")
    ]
    models = list(grouped(prepared, lambda config: config.config.model.sha256).values())
    for others in models[1:]:
        pairs = (_pair(ours, theirs) for ours in models[0] for theirs in others)
        yield min(pairs, key=lambda pair: len(pair.differences))


def _pair(first: ConfigRow, second: ConfigRow) -> ModelPair:
    found = differences(first.config, second.config, first.prepared, second.prepared)
    ours, theirs = (config.prepared.model for config in (first, second) if config.prepared)
    files = [_facts(ours), _facts(theirs)]
    facts = tuple(
        Difference(part="model", name=name, before=value, after=files[1][name])
        for name, value in files[0].items()
        if value != files[1][name]
    )
    named = tuple(difference for difference in found if difference.part == "model")
    rest = tuple(difference for difference in found if difference.part != "model")
    is_one_model = ours.shape is not None and ours.shape == theirs.shape
    of_the_files = 1 if is_one_model or ours.quantisation == theirs.quantisation else 2
    return ModelPair(
        configs=(first.name, second.name),
        differences=named + facts + rest,
        causes=of_the_files + len(rest),
    )


def _facts(model: ModelFile) -> dict[str, str | None]:
    return {
        "weights": model.sha256[:12],
        "quantisation": model.quantisation,
        "architecture": model.architecture,
        "file size": figures.size(model.size_bytes),
    }
