"""The settings of n-gram drafts, for a build from before each type had flags of its own.

Such a build, as b7880 and b8646 are, has one set of flags for every type. Its `--draft-max` and
`--draft-min` hold for n-gram drafts and a drafter's alike, where `spec-draft-n-max` and
`spec-draft-n-min` hold for a drafter's alone.
"""

from collections.abc import Mapping

from agents.engine.dialect import Dialect, FlagError
from agents.protocol.config import FlagValue
from agents.protocol.flags import setting_of
from agents.protocol.speculation import types_in

_MOST, _FEWEST = "spec-draft-n-max", "spec-draft-n-min"
# For each type: the end of a flag's name, and the settings that together do the same.
_SHARED: dict[str, dict[str, tuple[str, ...]]] = {
    "ngram-mod": {"n-max": (_MOST,), "n-min": (_FEWEST,), "n-match": ("spec-ngram-size-n",)},
    **{
        name: {
            "size-n": ("spec-ngram-size-n",),
            "size-m": ("spec-ngram-size-m", _MOST),
            "min-hits": ("spec-ngram-min-hits",),
        }
        for name in ("ngram-simple", "ngram-map-k", "ngram-map-k4v")
    },
}


def with_own_ngram_lengths(
    flags: Mapping[str, FlagValue], dialect: Dialect, *, has_drafter: bool
) -> dict[str, FlagValue]:
    """Raises FlagError for a flag that would mean more, or less, here than in other builds."""
    own = dict(flags)
    kind = next((name for name in types_in(flags) if name.startswith("ngram-")), None)
    if not kind:
        return own
    # The older names, such as draft-max, are gone with their meaning.
    for name in flags:
        if name in dialect.options and dialect.options[name].removed:
            raise FlagError(dialect.no_such_flag(name))
    if not (dialect.has("spec-ngram-size-n") and dialect.has(_MOST)):
        return own
    newer = {f"spec-{kind}-{end}": shared for end, shared in _SHARED.get(kind, {}).items()}
    written = {setting_of(name)[0]: name for name in flags}
    for name in filter(flags.__contains__, newer):
        value = own.pop(name)
        for setting in newer[name]:
            other = written.get(setting)
            is_the_drafters = has_drafter and setting in (_MOST, _FEWEST)
            if flags[other] != value if other else is_the_drafters:
                raise FlagError(
                    f'This build has one flag for "{name}" and "{other or setting}". Give both the '
                    "same value, or use a newer build."
                )
            own[other or setting] = value
    if f"spec-{kind}-n-min" in flags and f"spec-{kind}-n-max" not in flags:
        raise FlagError(
            f'Give "spec-{kind}-n-max" too. This build\'s own maximum is far under that of newer '
            "builds, and under the minimum it would draft nothing."
        )
    for setting in (_MOST, _FEWEST):
        equals = [name for name, shared in newer.items() if setting in shared]
        # Under its older name it runs as written, since newer builds refuse that.
        if setting in flags and flags.keys().isdisjoint(equals):
            way_out = "".join(f', or give "{name}" the same value' for name in equals)
            raise FlagError(
                f'In this build "{setting}" would hold for {kind} too, which in newer builds it '
                f"does not. Remove it{way_out}."
            )
    return own
