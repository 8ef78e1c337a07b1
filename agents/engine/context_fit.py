"""Whether a point of a known length fits a slot, judged before a model is loaded."""

from agents.engine.changed_settings import stretches_context
from agents.engine.command import slots_for, whole_number
from agents.models.header import Header
from agents.protocol.config import Config, Point
from agents.protocol.flags import settings_of
from agents.system.errors import PaddockError


def check_room(config: Config, model: Header, point: Point) -> None:
    if not (point.depth or point.prompt_tokens):
        return
    needed = point.depth + (point.prompt_tokens or 0) + point.tokens
    needs = f'Workload "{point.name}" needs {needed:,} tokens of context'
    settings = settings_of(config.flags)
    sharers = slots_for(config, point.concurrency)
    if settings.get("kv-unified") is True:
        sharers = min(sharers, point.concurrency)
    if (context := whole_number(config, "ctx-size")) and context // sharers < needed:
        each = f" to each of {sharers} slots" if sharers > 1 else ""
        raise PaddockError(
            f"{needs}, and ctx-size gives {context // sharers:,}{each}. Raise ctx-size, or remove "
            "it so that Paddock sizes the context."
        )
    if model.context_length and model.context_length < needed and not stretches_context(config):
        raise PaddockError(
            f"{needs}, and the model was trained for {model.context_length:,}. Ask for less, or "
            "give that workload `configs:` of other models."
        )
