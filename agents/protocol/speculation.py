"""What a config's flags say about speculative decoding."""

from agents.protocol.config import Config
from agents.protocol.flags import setting_of, settings_of, values_of

# These keep one table for the life of the process; nothing but a restart clears it.
_REMEMBERING_TYPES = frozenset({"ngram-mod", "ngram-cache"})


def speculation_types(config: Config) -> tuple[str, ...]:
    """The types that the flags list, without "none"."""
    settings = settings_of(config.flags)
    listed = [name for text in values_of(settings.get("spec-type")) for name in text.split(",")]
    if settings.get("spec-default") is True:
        listed.append("ngram-mod")
    return tuple(name for name in map(str.strip, listed) if name and name != "none")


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
    return not _REMEMBERING_TYPES.isdisjoint(speculation_types(config))


def fakes_acceptance(config: Config) -> bool:
    return any(setting.startswith("spec-synth-") for setting in settings_of(config.flags))
