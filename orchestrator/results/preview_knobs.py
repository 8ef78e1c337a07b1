"""What a search would try on this host, as far as the files that are here tell."""

from collections.abc import Iterator, Sequence

from agents.engine.command import context_tokens_for
from agents.models.memory import estimate_memory
from agents.protocol.config import SearchFacts
from agents.protocol.devices import Device
from agents.protocol.sizes import slots_for
from agents.system.errors import PaddockError
from agents.trial.memory_check import serving_shape
from agents.trial.search_facts import search_facts
from orchestrator.decide.strategies.search_space import SearchSpace
from orchestrator.results.preview_refusals import Foresight, without_build
from orchestrator.spec.load import LoadedSpec


def knob_lines(loaded: LoadedSpec, group: Sequence[Device], foresight: Foresight) -> Iterator[str]:
    """A heading, and each knob as a spec would write it."""
    plan, device = loaded.plan, group[0]
    if not plan.search or plan.search.start not in {c.name for c in plan.configs_on(device)}:
        return
    facts = _facts(loaded, group, foresight) if plan.search.auto else None
    space = SearchSpace(plan, device, facts, lambda planned: without_build(plan, planned, device))
    is_open = plan.search.auto and facts is None
    more = "; the rest are chosen once its build and model are here" * is_open
    yield f"Knobs on {device.model}, with * at the start's value{more}:"
    for dial in (*space.dials, *space.lossy):
        values = (label + "*" * (at == dial.start) for at, label in enumerate(dial.labels))
        yield f"  {dial.row.key}: [{', '.join(values)}]"


def _facts(loaded: LoadedSpec, group: Sequence[Device], foresight: Foresight) -> SearchFacts | None:
    plan, device = loaded.plan, group[0]
    start = next(c for c in plan.configs if plan.search and c.name == plan.search.start)
    settled, config = start.settle(device), without_build(plan, start, device)
    try:
        model = foresight.header(settled.model)
    except PaddockError:
        return None
    if not (model and (dialect := foresight.dialect(settled.build, device))):
        return None
    goal, cards = plan.points[0], () if device.backend == "cpu" else group
    sizes = (
        context_tokens_for(config, [goal], goal.concurrency),
        slots_for(config, goal.concurrency),
    )
    need = estimate_memory(model, None, serving_shape(config, *sizes, on_gpu=bool(cards)))
    return search_facts(config, dialect, model, cards, need)
