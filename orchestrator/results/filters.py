"""Which records a user asks for."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from typing import Self, get_args

from pydantic import AwareDatetime

from agents.protocol.config import Metric
from agents.protocol.devices import Device
from agents.protocol.selectors import matches
from agents.system.errors import InputError
from agents.system.frozen import Frozen
from orchestrator.model.plan import PointOrigin, suffix_of

_SPAN = re.compile(r"([0-9]{1,4})([hdw])")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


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

    def admits(
        self,
        *,
        device: Device | str | None,
        model: str | None,
        quantisation: str | None,
        workload: PointOrigin,
        metric: str,
        at: datetime | None,
    ) -> bool:
        """What is unknown matches no filter on it."""
        card = device if isinstance(device, Device) else None
        name = device.model if isinstance(device, Device) else device
        return (
            _any_of(self.device, lambda w: mentions(name, w) or bool(card and matches(w, card)))
            and _any_of(self.arch, lambda w: bool(card and w.lower() == card.arch.lower()))
            and _any_of(self.model, lambda w: mentions(model, w))
            and _any_of(self.quantisation, lambda w: _is_or_begins(quantisation, w, "_"))
            and _any_of(self.workload, lambda w: _is_workload(workload, w))
            and self.metric in (None, metric)
            and (self.since is None or (at is not None and at >= self.since))
            and (self.until is None or (at is not None and at <= self.until))
        )


def mentions(text: str | None, word: str) -> bool:
    """Any part of the text that cuts no number: L4 is not in L40S, nor 7B in 27B or 1.7B."""
    before = r"(?<![0-9])(?<![0-9]\.)" if word[:1].isdigit() else ""
    after = r"(?!\.?[0-9])" if word[-1:].isdigit() else ""
    return re.search(before + re.escape(word) + after, text or "", re.IGNORECASE) is not None


def _any_of(written: str | None, fits: Callable[[str], bool]) -> bool:
    if written is None or fits(written):
        return True
    return any(fits(word.strip()) for word in written.split(",") if word.strip())


def _is_or_begins(text: str | None, word: str, separator: str) -> bool:
    return f"{text or ''}{separator}".lower().startswith(word.lower() + separator)


def _is_workload(origin: PointOrigin, word: str) -> bool:
    """Its name with any swept values, or one of those values."""
    labels = [f"{axis}={label}" for axis, label in origin.swept.items()]
    is_swept = word.lower() in map(str.lower, [*labels, *origin.swept.values()])
    return is_swept or _is_or_begins(origin.workload + suffix_of(origin.swept), word, "/")


def _metric(written: str) -> Metric:
    metrics: tuple[Metric, ...] = get_args(Metric)
    start = written.lower().replace("-", "_")
    fitting = [metric for metric in metrics if metric.startswith(start)]
    if len(fitting) != 1:
        raise InputError(f'There is no metric "{written}". Use one of {", ".join(metrics)}.')
    return fitting[0]


def _moment(written: str | date, time_of_day: time) -> datetime:
    """In this machine's zone unless it names one. A day counts whole."""
    try:
        if isinstance(written, str):
            if span := _SPAN.fullmatch(written):
                return datetime.now(UTC) - timedelta(hours=int(span[1]) * _HOURS[span[2]])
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
