"""llama-server's command line: the config's flags, and a pin on whatever would drift."""

from collections.abc import Sequence
from pathlib import Path

from agents.engine.dialect import Dialect, FlagError
from agents.engine.load_mode import with_own_load_mode
from agents.engine.ngram_lengths import with_own_ngram_lengths
from agents.models.compatibility import drafter_kind, spec_type_to_pin
from agents.models.header import header_of
from agents.protocol.config import Config, FlagValue, Point, Prepared
from agents.protocol.flags import settings_of
from agents.protocol.sizes import slots_for, whole_number
from agents.protocol.speculation import speculation_types
from agents.protocol.tensor_placement import spelled_out

_SMALLEST_CONTEXT_TOKENS = 2048
# Room for a chat template and a built-in prompt, generously.
_TEMPLATE_TOKENS = 1024


def server_arguments(
    config: Config,
    prepared: Prepared,
    dialect: Dialect,
    device_names: Sequence[str],
    context_tokens: int,
    slots: int = 1,
) -> list[str]:
    _check_speculation_types(config, dialect)
    flags = server_flags(config, prepared, dialect, device_names, context_tokens, slots)
    flags |= {"host": "127.0.0.1", "port": "0"}
    program = str(Path(prepared.build.bin_folder) / "llama-server")
    return [program, *(word for item in spelled_out(flags) for word in dialect.render(*item))]


def server_flags(
    config: Config,
    prepared: Prepared,
    dialect: Dialect,
    device_names: Sequence[str],
    context_tokens: int,
    slots: int,
) -> dict[str, FlagValue]:
    settings = settings_of(config.flags)
    flags: dict[str, FlagValue] = {"model": prepared.model.path}
    if prepared.draft:
        flags["spec-draft-model"] = prepared.draft.path
    flags |= _own_flags(config, dialect)
    pins: dict[str, FlagValue] = {"ctx-size": str(context_tokens), "parallel": str(slots)}
    # A fork would otherwise write another prompt than upstream from the same text. But under
    # Jinja, a built-in template's name would itself be taken for the template.
    if dialect.handwritten and "{" in str(settings.get("chat-template", "{")):
        pins["jinja"] = True
    for setting, value in (pins | _pins(prepared, dialect, device_names)).items():
        if setting not in settings and dialect.has(setting):
            flags[setting] = value
    return flags


def check_flags(config: Config, dialect: Dialect) -> None:
    """Raise what `server_arguments` would for the config's own flags, with no model at hand."""
    _check_speculation_types(config, dialect)
    for item in spelled_out(_own_flags(config, dialect)):
        dialect.render(*item)


def _own_flags(config: Config, dialect: Dialect) -> dict[str, FlagValue]:
    own = with_own_ngram_lengths(config.flags, dialect, has_drafter=config.draft is not None)
    flags = with_own_load_mode(own, dialect.has)
    if _is_only_way_to_draft(config, dialect):
        del flags["spec-type"]
    return flags


def context_tokens_for(config: Config, points: Sequence[Point], concurrency: int = 1) -> int:
    """The config's own `ctx-size`, else one that holds every request in every slot."""
    if (asked := whole_number(config.flags, "ctx-size")) is not None:
        return asked
    longest = max((_most_tokens(point) for point in points if not point.llama_bench), default=0)
    per_slot = max(_SMALLEST_CONTEXT_TOKENS, -(-(longest + _TEMPLATE_TOKENS) // 1024) * 1024)
    return per_slot * slots_for(config, concurrency)


def _most_tokens(point: Point) -> int:
    texts = point.prompts or [problem.prompt for problem in point.problems]
    # A token is at least one byte of the prompt.
    prompt = point.prompt_tokens or max((len(text.encode()) for text in texts), default=0)
    return point.depth + prompt + max(point.tokens, point.score_tokens or 0)


def _pins(
    prepared: Prepared, dialect: Dialect, device_names: Sequence[str]
) -> dict[str, FlagValue]:
    devices = ",".join(device_names) or "none"
    layers = "999" if device_names else "0"
    pins: dict[str, FlagValue] = {
        # Without a named device, a build that has lost its GPU runs on the CPU and says nothing.
        "device": devices,
        "n-gpu-layers": layers,
        "fit": False,
        "cache-ram": "0",
        "webui": False,
        "offline": True,
        "metrics": True,
        "slots": True,
    }
    if prepared.draft:
        pins |= {"spec-draft-device": devices, "spec-draft-ngl": layers}
        # Untold, newer builds never use an ordinary drafter, and crash on Gemma 4's.
        spec_type = spec_type_to_pin(header_of(prepared.draft))
        if dialect.handwritten:
            # Such a build never tells a drafter's type for itself.
            spec_type = spec_type or f"draft-{drafter_kind(header_of(prepared.draft))}"
        if spec_type and spec_type in dialect.speculation_types():
            pins["spec-type"] = spec_type
    # Level 4 adds the buffer sizes and the offload count. Builds without numbered levels print
    # those anyway, and would take 4 to mean a line for every token.
    verbosity = dialect.find("verbosity")
    if verbosity and "4:" in verbosity.description:
        pins["verbosity"] = "4"
    return pins


def _check_speculation_types(config: Config, dialect: Dialect) -> None:
    offered = dialect.speculation_types()
    for name in () if _is_only_way_to_draft(config, dialect) else speculation_types(config):
        if "none" in offered and name not in offered:
            raise FlagError(
                f'This build has no spec-type "{name}". It offers: {", ".join(offered)}.'
            )


def _is_only_way_to_draft(config: Config, dialect: Dialect) -> bool:
    """Whether it asks for draft-simple of a build from before drafters had types."""
    return (
        config.draft is not None
        and settings_of(config.flags).get("spec-type") == "draft-simple"
        and not dialect.handwritten
        and not any(name.startswith("draft") for name in dialect.speculation_types())
    )
