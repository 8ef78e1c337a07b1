"""What a config's flags say about speculative decoding."""

from collections.abc import Mapping

from agents.protocol.config import Config, FlagValue
from agents.protocol.flags import setting_of, settings_of, values_of

# These keep one table for the life of the process; nothing but a restart clears it.
_REMEMBERING_TYPES = frozenset({"ngram-mod", "ngram-cache", "suffix"})
# ik_llama.cpp's names for upstream's types.
_OTHER_NAMES = {
    "draft": "draft-simple",
    **{name: f"draft-{name}" for name in ("mtp", "dflash", "dspark", "eagle3")},
}


def stages_in(text: str) -> list[str]:
    """A list of types, or one type with its own settings, as in "mtp:n_max=1,p_min=0"."""
    return [text.strip()] if ":" in text else [name.strip() for name in text.split(",")]


def type_of(stage: str) -> str:
    name = stage.partition(":")[0].replace("_", "-")
    return _OTHER_NAMES.get(name, name)


def speculation_types(config: Config) -> tuple[str, ...]:
    return types_in(config.flags)


def types_in(flags: Mapping[str, FlagValue]) -> tuple[str, ...]:
    """The types that the flags list, under upstream's names and without "none"."""
    settings = settings_of(flags)
    texts = (*values_of(settings.get("spec-type")), *values_of(settings.get("spec-stage")))
    listed = [type_of(stage) for text in texts for stage in stages_in(text)]
    if settings.get("spec-default") is True:
        listed.append("ngram-mod")
    return tuple(name for name in listed if name and name != "none")


def speculates(config: Config) -> bool:
    return config.draft is not None or bool(speculation_types(config))


def without_speculation(config: Config) -> Config:
    flags = {
        name: value
        for name, value in config.flags.items()
        if not setting_of(name)[0].startswith(("spec-", "lookup-cache-", "ctx-size-draft"))
    }
    return config.model_copy(update={"draft": None, "flags": flags, "keep_history": False})


def drafts_with_a_model(config: Config) -> bool:
    """Such a drafter must be seen drafting; an n-gram one may honestly find no match."""
    types = speculation_types(config)
    return config.draft is not None or any(name.startswith("draft-") for name in types)


def remembers_requests(config: Config) -> bool:
    tunes = settings_of(config.flags).get("spec-autotune") is True and speculates(config)
    return tunes or not _REMEMBERING_TYPES.isdisjoint(speculation_types(config))


def fakes_acceptance(config: Config) -> bool:
    return any(setting.startswith("spec-synth-") for setting in settings_of(config.flags))
