"""Which records a user asks for.

What a word means is written here alone. A page gets each record's `Names`, with `FITS`, and only
tries the patterns, so that its address filters as the command does without any server.
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NamedTuple, Self, get_args

from pydantic import AwareDatetime

from agents.protocol.config import Metric
from agents.protocol.devices import Device
from agents.protocol.selectors import exact_names
from agents.system.errors import InputError
from agents.system.frozen import Frozen
from orchestrator.model.plan import PointOrigin, suffix_of

Fit = Literal["whole", "part", "kind", "start"]
# What must stand before and after a word in a name. Python and JavaScript read these alike.
FITS: dict[Fit, tuple[str, str]] = {
    "whole": ("^", "$"),
    # It cuts no number: L4 is not in L40S, nor 7B in 27B or 1.7B.
    "part": (r"(?!(?<=[0-9])[0-9]|(?<=[0-9]\.)[0-9])", r"(?!(?<=[0-9])\.?[0-9])"),
    "kind": ("^", "(_|$)"),
    "start": ("^", "(/|$)"),
}
SPAN = re.compile(r"([0-9]{1,4})([hdw])")
HOURS = {"h": 1, "d": 24, "w": 7 * 24}
_METRICS: tuple[Metric, ...] = get_args(Metric)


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
            since=_moment(since, time.min) if since else None,
            until=_moment(until, time.max) if until else None,
        )
        if wanted.since and wanted.until and wanted.since > wanted.until:
            raise InputError(f"Nothing lies between since {since} and until {until}. Swap them.")
        return wanted

    def admits(self, names: Names, at: datetime | None) -> bool:
        return (
            all(_fits_any(getattr(self, field), own) for field, own in names.items())
            and (self.since is None or (at is not None and at >= self.since))
            and (self.until is None or (at is not None and at <= self.until))
        )


def mentions(text: str | None, word: str) -> bool:
    return Name(text or "", "part").fits(word)


def _fits_any(written: str | None, names: tuple[Name, ...]) -> bool:
    if written is None:
        return True
    words = filter(None, [written, *map(str.strip, written.split(","))])
    return any(name.fits(word) for word in words for name in names)


def metric_words() -> dict[str, Metric]:
    """Each start of a metric's name that is the start of no other's."""
    return {
        metric[:end]: metric
        for metric in _METRICS
        for end in range(1, len(metric) + 1)
        if sum(other.startswith(metric[:end]) for other in _METRICS) == 1
    }


def _metric(written: str) -> Metric:
    if metric := metric_words().get(written.lower().replace("-", "_")):
        return metric
    raise InputError(f'There is no metric "{written}". Use one of {", ".join(_METRICS)}.')


def _moment(written: str | date, time_of_day: time) -> datetime:
    """In this machine's zone unless it names one. A day counts whole."""
    try:
        if isinstance(written, str):
            if span := SPAN.fullmatch(written):
                return datetime.now(UTC) - timedelta(hours=int(span[1]) * HOURS[span[2]])
            has_time = len(written) > len("2026-05-01")
            written = (datetime if has_time else date).fromisoformat(written)
        if not isinstance(written, datetime):
            written = datetime.combine(written, time_of_day)
        return written.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f'"{written}" is not a date. Write it like 2026-05-01 or 2026-05-01T14:30, or as an '
            "age like 12h, 7d or 4w."
        ) from None
