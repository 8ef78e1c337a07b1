"""From a spec's `search` to the plan's."""

import shlex
from collections.abc import Iterator
from math import ceil

from agents.protocol.config import LlamaBench, Point
from agents.protocol.flags import setting_of
from agents.system.secrecy import holds_secret
from agents.workloads.selection import prompts_for
from orchestrator.model.lanes import changes_the_output
from orchestrator.model.plan import Knob, Layer, PlannedConfig, Search
from orchestrator.spec.config_layers import ConfigLayers
from orchestrator.spec.config_section import axis_of
from orchestrator.spec.document import Document
from orchestrator.spec.expand_configs import label_of
from orchestrator.spec.flags import NO_SECRET, ONLY_TO_SERVE, collected, flags_given
from orchestrator.spec.spec import Spec
from orchestrator.spec.validation import suggestion

# The share of the goal's requests that a probe is asked.
_SCREENED = 1 / 3


def expand_search(
    spec: Spec,
    configs: tuple[PlannedConfig, ...],
    goal: Point,
    layers: ConfigLayers,
    document: Document,
) -> Search | None:
    if (written := spec.search) is None:
        if spec.quality:
            raise document.error(["quality"], "is a search's budget. Add search: {}, or remove it.")
        return None
    if spec.matrix or spec.compare:
        raise document.error(["search"], "can't be combined with matrix or compare. Remove one.")
    by_name = {config.name: config for config in configs}
    start = written.start or configs[0].baseline
    if start not in by_name:
        message = f'there is no config "{start}". {suggestion(start, by_name)}'
        raise document.error(["search", "start"], message)
    if goal.name not in by_name[start].points:
        message = f'its goal is the first workload, which "{start}" does not run. Let it.'
        raise document.error(["search"], message)
    return Search(
        start=start,
        auto=written.over == "auto",
        knobs=tuple(_knobs(spec, layers, document)),
        screen=_screen(goal),
        trials=written.trials,
        max_kl=spec.quality.max_kl if spec.quality else None,
        serve_with=_words(written.serve_with or "", document),
        add_again=written.add_again,
    )


def _knobs(spec: Spec, layers: ConfigLayers, document: Document) -> Iterator[Knob]:
    assert spec.search
    is_auto = isinstance(spec.search.over, str)
    own = {"over": {} if isinstance(spec.search.over, str) else spec.search.over}
    knobs = {
        axis_of(key): (key, values, ("search", part, key))
        for part, sweep in (own | {"also": spec.search.also}).items()
        for key, values in sweep.items()
    }
    if is_auto and len(spec.builds) > 1:
        knobs.setdefault("build", ("build", tuple(spec.builds), ("search", "over", "build")))
    if not (is_auto or knobs):
        raise document.error(["search", "over"], "names no knob. Give some, or auto.")
    for axis, (key, values, location) in knobs.items():
        is_lossy = axis == "model" or axis.startswith("cache-type-")
        if values and not is_lossy and (axis == "ctx-size" or changes_the_output(axis)):
            message = "is what a search keeps: the context, and what shapes the text. Use sweep."
            raise document.error(location, message)
        if values and is_lossy and not spec.quality:
            message = "changes the output. Say how much it may, as in quality: {max_kl: 0.02}."
            raise document.error(location, message)
        if any(holds_secret(key.removeprefix("env."), str(value)) for value in values or ()):
            raise document.error(location, NO_SECRET)
        yield Knob(
            key=axis,
            values={
                label_of(value): Layer(cards=int(str(value)))
                if axis == "cards"
                else layers.of_swept(key, value, location)
                for value in values or ()
            },
        )


def _screen(goal: Point) -> Point:
    """The goal's own request, so that prefill and decode weigh the same; only fewer of them."""
    fewer: dict[str, object] = {"name": f"{goal.name} (screening)"}
    if goal.llama_bench:
        fewer["llama_bench"] = LlamaBench(
            repetitions=ceil(_SCREENED * goal.llama_bench.repetitions)
        )
    else:
        count = max(ceil(_SCREENED * len(prompts_for(goal, 0))), goal.concurrency)
        fewer["limit" if goal.suite or goal.prompts else "per_round"] = count
    return goal.model_copy(update=fewer)


def _words(text: str, document: Document) -> tuple[str, ...]:
    location = ["search", "serve_with"]
    try:
        words = shlex.split(text)
        names = [setting_of(name)[0] for name in collected(flags_given(words))]
    except ValueError as error:
        raise document.error(location, str(error)) from None
    if other := next((name for name in names if not ONLY_TO_SERVE.fullmatch(name)), None):
        advice = "would make it another command than the one measured. Put it under flags."
        raise document.error(location, f"{other}: {NO_SECRET if 'key' in other else advice}")
    return tuple(words)
