"""Which records a user asks for.

What a word means is written here alone. A page gets each record's `Names`, with `rules()`, and only
tries the patterns. So it filters as the command does, without any server.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal, NamedTuple, Self, get_args

from pydantic import AwareDatetime

from agents.protocol.config import Metric
from agents.protocol.devices import Device
from agents.protocol.selectors import exact_names
from agents.system.errors import InputError
from agents.system.frozen import Frozen
from orchestrator.model.plan import PointOrigin, suffix_of
from orchestrator.results.filter_names import LISTS, SPELLINGS

Fit = Literal["whole", "part", "kind", "start"]
# What must stand before and after a word in a name. Python and JavaScript read these alike.
FITS: dict[Fit, tuple[str, str]] = {
    "whole": ("^", "$"),
    # It cuts no number: L4 is not in L40S, nor 7B in 27B or 1.7B.
    "part": (r"(?!(?<=[0-9])[0-9]|(?<=[0-9]\.)[0-9])", r"(?!(?<=[0-9])\.?[0-9])"),
    "kind": ("^", "(_|$)"),
    "start": ("^", "(/|$)"),
}
# One of the alternatives that commas part, without the spaces around it.
_WORD = r"[^,\s](?:[^,]*[^,\s])?"
_LEAP_YEAR = "(?:[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)"
# Only days that exist: a browser reads 30 February as 2 March.
_DAY = (
    rf"(?!....-(?:02-3|(?:0[2469]|11)-31))(?:(?!....-02-29)|(?={_LEAP_YEAR}))"
    "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
)
_CLOCK = "(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_TIME = rf"{_CLOCK}(?::[0-5][0-9](?:\.[0-9]+)?)?(?:Z|[+-](?:[01][0-9]|2[0-3]):?[0-5][0-9])?"
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


class DateForm(NamedTuple):
    """One way to write a moment. Its pattern's groups give an age, or else a time in ISO 8601."""

    pattern: str
    hours: int | None = None
    """In the unit of an age."""
    ending: str = ""
    """What completes the time. Without a zone, it is the reader's."""


DATE_FORMS = {
    bound: (
        *(DateForm(f"^([0-9]{{1,4}}){unit}$", hours) for unit, hours in _HOURS.items()),
        DateForm(f"^({_DAY})[T ]({_TIME})$"),
        # A day counts whole.
        DateForm(f"^({_DAY})$", ending=f"T{time_of_day}"),
    )
    for bound, time_of_day in (("since", "00:00"), ("until", "23:59:59.999999"))
}
_METRICS: tuple[Metric, ...] = get_args(Metric)
MISTAKES = {
    "date": '"{}" is not a date. Write it like 2026-05-01 or 2026-05-01T14:30, or as an age like '
    "12h, 7d or 4w.",
    "metric": f'There is no metric "{{}}". Use one of {", ".join(_METRICS)}.',
    "order": "Nothing lies between since {} and until {}. Swap them.",
}


class Name(NamedTuple):
    text: str
    fit: Fit

    def fits(self, word: str) -> bool:
        before, after = FITS[self.fit]
        return re.search(before + re.escape(word) + after, self.text, re.IGNORECASE) is not None


Names = dict[str, tuple[Name, ...]]
"""By filter: what a result goes by. What is unknown has no name, and so matches no filter on it."""


def names_of(
    *,
    device: Device | str | None,
    model: str | None,
    quantisation: str | None,
    workload: PointOrigin,
    metric: str,
) -> Names:
    def named(fit: Fit, *texts: str | None) -> tuple[Name, ...]:
        return tuple(Name(text, fit) for text in texts if text)

    card = device if isinstance(device, Device) else None
    swept = [f"{axis}={label}" for axis, label in workload.swept.items()]
    return {
        "device": named("part", device.model if isinstance(device, Device) else device)
        + named("whole", *(exact_names(card) if card else ())),
        "arch": named("whole", card.arch if card else None),
        "model": named("part", model),
        "quantisation": named("kind", quantisation),
        "workload": named("start", workload.workload + suffix_of(workload.swept))
        + named("whole", *swept, *workload.swept.values()),
        "metric": named("whole", metric),
    }


class LeaderboardFilter(Frozen):
    """All that is given must hold. Case is ignored, and commas part alternatives."""

    device: str | None = None
    """Part of a card's name, or a selector as in a spec."""
    arch: str | None = None
    """The card's, such as gfx906."""
    model: str | None = None
    quantisation: str | None = None
    workload: str | None = None
    metric: Metric | None = None
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None

    @classmethod
    def of(
        cls,
        *,
        device: str | None = None,
        arch: str | None = None,
        model: str | None = None,
        quantisation: str | None = None,
        workload: str | None = None,
        metric: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> Self:
        """From what a user typed; an empty text asks for nothing. Raises InputError."""
        wanted = cls(
            device=device or None,
            arch=arch or None,
            model=model or None,
            quantisation=quantisation or None,
            workload=workload or None,
            metric=_metric(metric) if metric else None,
            since=_moment(since, "since") if since else None,
            until=_moment(until, "until") if until else None,
        )
        if wanted.since and wanted.until and wanted.since > wanted.until:
            raise InputError(MISTAKES["order"].format(since, until))
        return wanted

    @classmethod
    def of_address(cls, query: Iterable[tuple[str, str]]) -> Self:
        """From the names and values in a URL. Raises InputError."""
        pairs, given = [pair for pair in query if pair[1]], {}
        for name, spellings in SPELLINGS.items():
            values = [value for key, value in pairs if key in spellings]
            given[name] = ",".join(values if name in LISTS else values[-1:])
        return cls.of(**given)

    def admits(self, names: Names, at: datetime | None) -> bool:
        return (
            all(_fits_any(getattr(self, field), own) for field, own in names.items())
            and (self.since is None or (at is not None and at >= self.since))
            and (self.until is None or (at is not None and at <= self.until))
        )


def rules() -> dict[str, object]:
    """For site.js, which has none of its own."""
    return {
        "spellings": SPELLINGS,
        "lists": list(LISTS),
        "word": _WORD,
        "fits": FITS,
        "metrics": _metric_forms(),
        "dates": DATE_FORMS,
        "mistakes": MISTAKES,
    }


def mentions(text: str | None, word: str) -> bool:
    return Name(text or "", "part").fits(word)


def _fits_any(written: str | None, names: tuple[Name, ...]) -> bool:
    if written is None:
        return True
    words = [written, *re.findall(_WORD, written)]
    return any(name.fits(word) for word in words for name in names)


def _metric_forms() -> list[tuple[str, Metric]]:
    """A pattern for each: any start of its name that is the start of no other's."""

    def pattern(metric: Metric) -> str:
        starts = (metric[:end] for end in range(1, len(metric) + 1))
        own = (s for s in starts if sum(other.startswith(s) for other in _METRICS) == 1)
        return f"^(?:{'|'.join(own)})$".replace("_", "[-_]")

    return [(pattern(metric), metric) for metric in _METRICS]


def _metric(written: str) -> Metric:
    for pattern, metric in _metric_forms():
        if re.fullmatch(pattern, written, re.IGNORECASE):
            return metric
    raise InputError(MISTAKES["metric"].format(written))


def _moment(written: str | date, bound: str) -> datetime:
    with suppress(ValueError, OverflowError):
        if isinstance(written, datetime):
            return written.astimezone(UTC)
        for pattern, hours, ending in DATE_FORMS[bound]:
            if found := re.fullmatch(pattern, str(written)):
                if hours:
                    return datetime.now(UTC) - timedelta(hours=int(found[1]) * hours)
                return datetime.fromisoformat("T".join(found.groups()) + ending).astimezone(UTC)
    raise InputError(MISTAKES["date"].format(written))
