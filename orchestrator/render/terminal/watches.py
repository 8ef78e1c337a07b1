"""What the `watch` commands print."""

from collections.abc import Iterator, Sequence

from agents.system.short_hash import short_hash
from orchestrator.decide.watching import Purpose
from orchestrator.model import figures
from orchestrator.render.tables import Table
from orchestrator.render.terminal.page import Page
from orchestrator.results.watches import Regression, Watch, WatchedCard

_NO_HEAD = "No head is up, so nothing is looked at or measured until you run `paddock up`."
_DOING: dict[Purpose, str] = {
    "check": "checking",
    "gain": "proving the gain of",
    "recovery": "looking for a repair in",
    "bisection": "bisecting up to",
}


def print_added(page: Page, watch: Watch, *, head_is_up: bool) -> None:
    page.line(f"The watch {_subject(watch)}, starting from {short_hash(watch.first)}.")
    then = "Once the branch has moved and the cards are idle, the head measures its newest commit."
    page.line(then if head_is_up else _NO_HEAD)


def print_watches(page: Page, watches: Sequence[Watch], *, head_is_up: bool) -> None:
    if not watches:
        page.line("No watches. `paddock watch add SPEC` follows the branch of the spec's build.")
    for at, watch in enumerate(watches):
        if at:
            page.line()
        page.line(f"{_subject(watch)}.", "bold")
        looked = f"{watch.looked_at.astimezone():%Y-%m-%d %H:%M}"
        page.line(
            f"The look at {looked} failed. {watch.problem}"
            if watch.problem
            else f"At {looked} the branch was at {short_hash(watch.newest)}."
        )
        if watch.cards:
            page.table(_table(watch))
            page.sentences(sentence for card in watch.cards for sentence in _news(card))
        elif watch.newest == watch.first:
            page.line("It has not moved yet, so nothing is measured.")
        else:
            page.line("It has moved, and the watch waits for an idle card that its spec selects.")
    if watches and not head_is_up:
        page.line()
        page.line(_NO_HEAD)


def _subject(watch: Watch) -> str:
    branch, every = (
        watch.branch or "the default branch",
        figures.duration(watch.every_s).replace(".0 ", " "),
    )
    return f"{watch.name} follows {branch} of {watch.url} every {every}"


def _table(watch: Watch) -> Table:
    rows = [
        [
            card.device,
            short_hash(check.commit),
            short_hash(check.anchor),
            figures.gain_with_interval(check.gain),
            check.in_words,
            check.experiment,
        ]
        if (check := card.checks[-1] if card.checks else None)
        else [card.device, *[""] * 5]
        for card in watch.cards
    ]
    headers = ["device", "last checked", "against", "gain", "", "experiment"]
    return Table.of(headers, rows, folds=(0,))


def _news(card: WatchedCard) -> Iterator[str]:
    for regression in reversed(card.regressions):
        yield f"On {card.device}, {_told(regression)}"
    if card.checks and (check := card.checks[-1]).failure:
        which = check.commit if check.verdict == "failed" else check.anchor
        why = check.failure.strip().partition("\n")[0].rstrip(".:")
        see = f"See `paddock show {check.experiment}`."
        yield f"On {card.device}, {short_hash(which)} does not run: {why}. {see}"
    if work := card.running:
        doing = f"{_DOING[work.purpose]} {short_hash(work.head)}"
        yield f"On {card.device}, {work.experiment} is {doing}."


def _told(found: Regression) -> str:
    who = f"{short_hash(found.commit)} ({found.title})"
    if found.is_range:
        who = f"the commits after {short_hash(found.good)} up to {short_hash(found.commit)}"
    what = "changed the output"
    if found.kind == "speed":
        what = f"made {found.workload} slower: {figures.gain_with_interval(found.gain)}"
    if found.mended_commit:
        return f"{who} {what}. That was mended by the time of {short_hash(found.mended_commit)}."
    return f"{who} {what}. See `paddock show {found.experiment}`."
