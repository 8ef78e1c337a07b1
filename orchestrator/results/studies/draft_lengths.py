"""The best draft length for each kind of content."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

from agents.protocol.flags import settings_of
from agents.system.frozen import Frozen
from orchestrator.decide.pairs import Fit
from orchestrator.model import figures
from orchestrator.model.figures import Estimate, Speed
from orchestrator.model.grouping import grouped
from orchestrator.results.footing import Footing, footings_of, reading
from orchestrator.results.measured import Measured, as_gain
from orchestrator.results.result import Results
from orchestrator.results.studies.speculation import Drafting


class BestLength(Frozen):
    device: str
    workload: str
    prompt_class: str | None
    among: tuple[str, ...]
    """Configs that differ in their draft length alone."""
    config: str
    n_max: int
    """The shortest that is within the margin of the fastest: sampling punishes long drafts."""
    decode_tps: Speed
    over_plain: Estimate | None
    runner_up_n_max: int
    lead: Estimate | None
    """Over the runner-up. None if its printed speed is not the higher."""
    finding: Literal["clear", "a tie", "unproven"]
    """A tie: both are within the margin of the fastest. Clear: the lead's interval is above 0."""
    helps: bool = True
    """False if no length is faster than plain decoding."""


def best_lengths(
    measured: Measured, results: Results, rows: Sequence[Drafting]
) -> Iterator[BestLength]:
    footings = footings_of(measured, results) if rows else {}
    lengths: dict[str, int] = {}
    recipes: dict[str, object] = {}
    for row in measured.past.configs:
        settings = settings_of(row.config.flags)
        limits = [name for name in settings if name.startswith("spec-") and name.endswith("n-max")]
        if limits and isinstance(value := settings.pop(min(limits)), str) and value.isdecimal():
            lengths[row.name] = int(value)
            rest = row.config.model_dump_json(exclude={"flags"})
            recipes[row.name] = rest, frozenset(settings.items())
    sound = {contender.name for contender in measured.evidence.contenders if not contender.alarm}
    swept = [r for r in rows if r.speculates and r.config in lengths and r.config in sound]
    for own in grouped(swept, lambda r: (r.workload, r.prompt_class, recipes[r.config])).values():
        if len({lengths[row.config] for row in own}) > 1:
            yield from _best(measured, footings[own[0].workload], own, lengths)


def _best(
    measured: Measured, footing: Footing, rows: Sequence[Drafting], lengths: dict[str, int]
) -> Iterator[BestLength]:
    point, prompt_class = rows[0].workload, rows[0].prompt_class
    read = reading("decode_tps", prompt_class)
    # Configs that were cut early met fewer prompts, so each round's own level is taken out.
    levels = Fit.of(
        {
            row.config: [
                (trial.block, math.log(speed))
                for trial in measured.trials(row.config, point)
                if (speed := read(trial))
            ]
            for row in rows
        }
    ).levels
    ranked = sorted((r for r in rows if r.config in levels), key=lambda r: -levels[r.config])
    if len({lengths[row.config] for row in ranked}) < 2:
        return
    helping = [row for row in ranked if row.over_plain is None or row.over_plain.value > 0]
    field = helping or ranked
    margin = math.log1p(measured.plan.policy.margin)
    floor = levels[field[0].config] - margin
    best = min((r for r in field if levels[r.config] >= floor), key=lambda r: lengths[r.config])
    second = next(row for row in ranked if lengths[row.config] != lengths[best.config])
    lead = footing.gain(best.config, second.config, "decode_tps", prompt_class)
    tied = abs(levels[second.config] - levels[field[0].config]) <= margin
    yield BestLength(
        device=measured.device,
        workload=point,
        prompt_class=prompt_class,
        among=tuple(row.config for row in rows),
        config=best.config,
        n_max=lengths[best.config],
        decode_tps=best.decode_tps.value,
        over_plain=best.over_plain,
        runner_up_n_max=lengths[second.config],
        lead=as_gain(lead) if lead and lead.value > 0 else None,
        finding="a tie" if tied else "clear" if lead and lead.low() > 0 else "unproven",
        helps=bool(helping),
    )


def summaries(bests: Sequence[BestLength]) -> Iterator[str]:
    """Only where no length helps, or the content clearly matters."""
    groups = grouped(bests, lambda best: (best.device, best.among[0]))
    if bests and not any(best.helps for best in bests):
        yield "No draft length ran faster than plain decoding."
        return
    for (device, _), own in groups.items():
        whole = [best for best in own if best.prompt_class is None]
        if whole and not any(best.helps for best in whole):
            which = f" of {figures.listed(own[0].among, 2)} on {device}" * (len(groups) > 1)
            some = [best for best in own if best.helps]
            but = f" overall, though one is ahead on {_kinds(some)}" if some else ""
            yield f"No draft length{which} ran faster than plain decoding{but}."
            continue
        classed = {best.workload for best in own if best.prompt_class}
        kinds = (b for b in own if b.prompt_class or b.workload not in classed)
        clear = (best for best in kinds if best.finding == "clear" and best.helps)
        by_length = grouped(clear, lambda best: best.n_max)
        if len(by_length) > 1:
            said = (f"{n_max} for {_kinds(its)}" for n_max, its in sorted(by_length.items()))
            yield f"The best draft length depends on the content: {'; '.join(said)}."


def _kinds(bests: Sequence[BestLength]) -> str:
    return figures.listed(list(dict.fromkeys(b.prompt_class or b.workload for b in bests)), 3)
