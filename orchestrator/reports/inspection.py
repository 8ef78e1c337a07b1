"""The JSON of `paddock inspect`."""

from pathlib import Path

from agents.models.compatibility import drafter_problems
from agents.models.header import read_header
from agents.models.summary import ModelSummary, summarise


class Inspection(ModelSummary):
    draft: ModelSummary | None = None
    problems: tuple[str, ...] = ()
    """Every reason why the drafter can't serve the model."""


def inspect_models(model: Path, draft: Path | None) -> Inspection:
    summary = dict(summarise(model))
    if draft is None:
        return Inspection(**summary)
    problems = drafter_problems(read_header(model), read_header(draft))
    return Inspection(**summary, draft=summarise(draft), problems=tuple(problems))
