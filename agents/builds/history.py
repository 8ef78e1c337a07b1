"""The line of commits between two, which a bisection searches."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agents.builds.addresses import git_address, is_local, public_address
from agents.builds.git import GitFailed, git
from agents.builds.kept import fetch_commit
from agents.builds.repository import Remote, first_parents, query, repository_folder
from agents.system.errors import InputError
from agents.system.progress import Progress
from agents.system.short_hash import short_hash

# They are all stored in the plan. llama.cpp makes about 3,000 in a year.
MOST_COMMITS = 10_000
_LONGEST_TITLE = 200


class TitledCommit(NamedTuple):
    id: str
    title: str


class NotALine(InputError):
    """First parents do not lead from the bad commit back to the good one."""


def commits_between(url: str, good: str, bad: str, progress: Progress) -> list[TitledCommit]:
    """From `good` to `bad` along first parents, with both. Each is a full id."""
    if good == bad:
        raise NotALine(
            f"Both ends are commit {short_hash(good)}. Give an older commit as the good one."
        )
    for commit in (good, bad):
        fetch_commit(url, commit, progress)
    if not (line := _line(good, bad)):
        for commit in (bad, good):
            Remote(git_address(url), progress).deepen(commit)
        line = _line(good, bad)
    if not line:
        raise NotALine(_why_not(url, good, bad))
    if len(line) > MOST_COMMITS:
        raise InputError(
            f"There are {len(line):,} commits from {short_hash(good)} to {short_hash(bad)}, "
            f"and the limit is {MOST_COMMITS:,}. "
            f"Try {short_hash(line[-MOST_COMMITS])} as the good one."
        )
    log = ("log", "--first-parent", "--reverse", f"--max-count={len(line)}", "-z", "--format=%s")
    titles = git(repository_folder(), *log, bad).split("\0")
    return list(map(TitledCommit, line, map(_plain, titles)))


def published_at(url: str, line: Sequence[str]) -> dict[str, str]:
    """For a clone on this host: the remote that has each commit, as of the clone's last fetch."""
    found: dict[str, str] = {}
    if not is_local(url):
        return found
    ask = partial(git, Path(url.removeprefix("file://")), users_config=True)
    # Paddock's own copy of the commits may have outlived the clone.
    with suppress(GitFailed, OSError):
        # A maintainer's own repository comes before a fork.
        for name in sorted(ask("remote").split(), key=lambda n: (n != "upstream", n != "origin")):
            if address := public_address(ask("remote", "get-url", "--", name).strip()):
                lacking = ask("rev-list", "--first-parent", line[-1], "--not", f"--remotes={name}")
                found = dict.fromkeys(set(line) - set(lacking.split()), address) | found
    return found


def fork_of(good: str, bad: str) -> str | None:
    """The newest of `bad`'s line that is in `good`'s history too. Both must have been fetched."""
    only_bads = query("rev-list", "--first-parent", bad, f"^{good}")
    return next(iter(first_parents(bad)[len(only_bads) :]), None)


def title_of(url: str, commit: str, progress: Progress) -> str:
    fetch_commit(url, commit, progress)
    return _plain(git(repository_folder(), "log", "--max-count=1", "--format=%s", commit))


def _line(first: str, last: str) -> list[str]:
    line = first_parents(last)[::-1]
    return line[line.index(first) :] if first in line else []


def _why_not(url: str, good: str, bad: str) -> str:
    good_name, bad_name = short_hash(good), short_hash(bad)
    if _line(bad, good):
        return f"The good commit, {good_name}, is newer than the bad one, {bad_name}. Swap them."
    if fork := fork_of(good, bad):
        return (
            f"The good commit, {good_name}, is on another branch than the bad one, {bad_name}. "
            f"They part at {short_hash(fork)}: give that as the good one, or use `paddock compare`."
        )
    return (
        f"{good_name} and {bad_name} share no history in {url}. If that is a shallow clone, run "
        '"git fetch --unshallow" in it.'
    )


def _plain(title: str) -> str:
    """A title can hold any bytes, and it is stored and printed."""
    return "".join(c if c.isprintable() else " " for c in title[:_LONGEST_TITLE]).strip()
