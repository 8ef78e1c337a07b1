"""A watch as a line over commits, made of paired gains: a card's speed moves between nights."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from orchestrator.render.charts.kinds import CommitLine, Culprit, Mark, OverCommits
from orchestrator.results.watches import Regression, Watch, WatchCheck, WatchedCard

SHORT_COMMIT = 7


@dataclass(frozen=True)
class Place:
    """A checked commit's speed, as a multiple of the first commit's."""

    check: WatchCheck
    of_anchor: float
    level: float
    is_assumed: bool
    """Nothing ties its anchor to the line so far, so that is taken to be level with its end."""


def places(card: WatchedCard) -> Iterator[Place]:
    levels: dict[str, float] = {}
    last = 1.0
    for check in card.checks:
        if check.gain is None:
            continue
        ratio = 1 + check.gain.value
        # A culprit becomes the anchor. The commit that met both it and the old one ties the two.
        if check.commit in levels:
            levels.setdefault(check.anchor, levels[check.commit] / ratio)
            continue
        is_assumed = bool(levels) and check.anchor not in levels
        of_anchor = levels.setdefault(check.anchor, last)
        levels[check.commit] = last = of_anchor * ratio
        yield Place(check, of_anchor, last, is_assumed)


def regressions(watch: Watch) -> list[tuple[WatchedCard, Regression]]:
    """Newest first."""
    found = [(card, regression) for card in watch.cards for regression in card.regressions]
    return sorted(found, key=lambda pair: pair[1].found_at, reverse=True)


def chart_of(watch: Watch) -> OverCommits | None:
    checks = sorted((c for card in watch.cards for c in card.checks), key=lambda check: check.at)
    starts = [place.check for card in watch.cards for place in islice(places(card), 1)]
    met = ((c.anchor, c.commit) if c in starts else (c.commit,) for c in checks)
    order = list(dict.fromkeys(chain([watch.first], *met)))
    at = {commit: index for index, commit in enumerate(order)}
    lines = tuple(line for card in watch.cards if (line := _line(card, at)))
    title = "Speed against the first commit"
    return OverCommits(title, tuple(c[:SHORT_COMMIT] for c in order), lines) if lines else None


def _line(card: WatchedCard, at: dict[str, int]) -> CommitLine | None:
    if not (own := list(places(card))):
        return None
    start = Mark(at[own[0].check.anchor], 0)
    marks = sorted([start, *(_mark(place, at) for place in own)], key=lambda mark: mark.x)
    culprits = []
    for regression in card.regressions:
        x = at.get(regression.commit, at.get(regression.seen_at, marks[-1].x))
        y = next((mark.y for mark in reversed(marks) if mark.x <= x), 0)
        name = regression.commit[:SHORT_COMMIT]
        name = f"{regression.good[:SHORT_COMMIT]}..{name}" if regression.is_range else name
        culprits.append(Culprit(name, x, y))
    assumed = tuple(at[place.check.commit] for place in own if place.is_assumed)
    return CommitLine(card.device, tuple(marks), tuple(culprits), assumed)


def _mark(place: Place, at: dict[str, int]) -> Mark:
    gain = place.check.gain
    assert gain
    low, high = (
        None if g is None else place.of_anchor * (1 + g) - 1 for g in (gain.low, gain.high)
    )
    return Mark(at[place.check.commit], place.level - 1, low, high)
