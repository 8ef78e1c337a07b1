"""Which points of a known length a slot can't hold, judged before a model is loaded."""

from collections.abc import Sequence

from agents.models.header import Header
from agents.protocol.config import Config, Point
from agents.protocol.sizes import shares_cache, slots_for, stretches_context, whole_number

_TOO_FEW = "too few for the depth, the prompt and the reply together"


def points_without_room(
    config: Config, model: Header | None, points: Sequence[Point]
) -> dict[str, str]:
    """Why, by name. Points that meet one limit get one sentence, so that it can be said once."""
    return {point.name: why for point in points if (why := _limit_met(config, model, point))}


def no_room_at_all(config: Config, model: Header | None, points: Sequence[Point]) -> list[str]:
    """Why the config is left with nothing to run, if it is."""
    lacking = points_without_room(config, model, points)
    return list(dict.fromkeys(lacking.values())) if len(lacking) == len(points) else []


def _limit_met(config: Config, model: Header | None, point: Point) -> str | None:
    if point.llama_bench or not (point.depth or point.prompt_tokens):
        return None
    needed = point.depth + (point.prompt_tokens or 0) + point.tokens
    trained = model.context_length if model and not stretches_context(config.flags) else None
    # First, since a larger ctx-size would not help.
    if trained and trained < needed:
        return (
            f"The model was trained for {trained:,} tokens of context, {_TOO_FEW}. Ask for less, "
            "or give that workload `configs:` of other models."
        )
    sharers = slots_for(config, point.concurrency)
    if shares_cache(config.flags):
        sharers = min(sharers, point.concurrency)
    if (context := whole_number(config.flags, "ctx-size")) and context // sharers < needed:
        each = f" to each of {sharers} slots" if sharers > 1 else ""
        return (
            f"Its ctx-size gives {context // sharers:,} tokens{each}, {_TOO_FEW}. Raise ctx-size, "
            "or remove it so that Paddock sizes the context."
        )
    return None
