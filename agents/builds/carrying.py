"""Moves what a build adds to its source onto a newer commit, by three-way merges as a rebase does.

A patch that is merely applied again could land on other lines that look like its own.
"""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from agents.builds import kept
from agents.builds.checkouts import check_out, fetch_source, start_repository
from agents.builds.git import GitFailed, git
from agents.builds.repository import Remote, query
from agents.protocol.builds import (
    BinSource,
    BuildRequest,
    CherryPick,
    GitSource,
    Patch,
    Source,
    TreeSource,
)
from agents.system.errors import PaddockError
from agents.system.frozen import Frozen
from agents.system.progress import Activity, Progress
from agents.system.short_hash import short_hash

_AUTHOR = ("-c", "user.name=Paddock", "-c", "user.email=paddock@example.invalid")


class Change(Frozen):
    name: str
    state: Literal["applies", "contained", "conflicts"]
    files: tuple[str, ...] = ()
    """Where it conflicts."""


class Carried(Frozen):
    """It is public JSON: add to it, only."""

    onto: GitSource
    changes: tuple[Change, ...] = ()
    shares_history: bool = True
    """A release or ready binaries share none, and are taken to hold no edits of the user's."""
    obstacle: str | None = None
    """Why there is nothing to measure."""


def carry(
    old: BuildRequest, onto: GitSource, progress: Progress
) -> tuple[Carried, BuildRequest | None]:
    """The new build lacks no change of the old, or else there is none."""
    progress.report(Activity(label=f"Carrying changes onto {short_hash(onto.commit)}"))
    try:
        old = _from_a_commit(old, onto.url, progress)
        fork = _fork_point(old.source, onto, progress)
        if fork == onto.commit:
            return Carried(onto=onto, obstacle="Its source already has that commit."), None
        if fork is None and isinstance(old.source, TreeSource | GitSource):
            obstacle = (
                "Its source shares no history with that commit, so its own edits are unknown. "
                "Make a patch of them, and run that as a spec."
            )
            return Carried(onto=onto, shares_history=False, obstacle=obstacle), None
        with tempfile.TemporaryDirectory() as scratch:
            rebase = _Rebase(Path(scratch, "source"), onto.commit)
            rebase.take_all(old, fork, progress)
    except PaddockError as error:
        return Carried(onto=onto, obstacle=f"Its changes could not be read: {error}"), None
    carried = Carried(onto=onto, changes=tuple(rebase.changes), shares_history=fork is not None)
    if any(change.state == "conflicts" for change in carried.changes):
        obstacle = "It was not measured without what conflicts. Mend that, and run it as a spec."
        return carried.model_copy(update={"obstacle": obstacle}), None
    source = onto.model_copy(update={"cherry_picks": tuple(rebase.picks)})
    kept.keep(source, progress)
    # An image that ready binaries ran in need not hold a compiler.
    image = None if isinstance(old.source, BinSource) else old.image
    update = {"source": source, "patches": tuple(rebase.patches), "image": image}
    return carried, old.model_copy(update=update)


def _from_a_commit(build: BuildRequest, url: str, progress: Progress) -> BuildRequest:
    """A clone's working tree is a commit and a patch."""
    tree = build.source
    if not isinstance(tree, TreeSource) or not tree.commit:
        return build
    with suppress(PaddockError):
        Remote(tree.path, progress).fetch_commit(tree.commit)
    source = GitSource(url=url, commit=tree.commit)
    edits = [Patch(name="uncommitted.patch", text=tree.diff)] if tree.diff else []
    return build.model_copy(update={"source": source, "patches": (*edits, *build.patches)})


def _fork_point(old: Source, onto: GitSource, progress: Progress) -> str | None:
    if not isinstance(old, GitSource):
        return None
    fetch_source(old, progress)
    if not query("merge-base", old.commit, onto.commit):
        for side in (onto, old):
            with suppress(PaddockError):
                Remote(side.url, progress).deepen(side.commit)
    return next(iter(query("merge-base", old.commit, onto.commit)), None)


class _Rebase:
    def __init__(self, folder: Path, onto: str) -> None:
        self.changes: list[Change] = []
        self.picks: list[CherryPick] = []
        self.patches: list[Patch] = []
        self._folder, self._onto = folder, onto

    def take_all(self, old: BuildRequest, fork: str | None, progress: Progress) -> None:
        source = old.source
        picks = source.cherry_picks if isinstance(source, GitSource) else ()
        own = source.commit if isinstance(source, GitSource) and fork else fork
        if not (picks or old.patches or own != fork):
            return
        if old.patches:
            fetch_source(source, progress)
            check_out(old.model_copy(update={"patches": ()}), self._folder, progress)
        self._folder.mkdir(exist_ok=True)
        start_repository(self._folder)
        patches = list(self._as_commits(old.patches))
        self._git("checkout", "--quiet", "--force", "--detach", self._onto)
        if own and fork and own != fork:
            # As one change, since a branch is often merged as one commit.
            name = f"commits-{short_hash(fork)}-to-{short_hash(own)}.patch"
            self._take_patch(Patch(name=name, text=""), self._commit(f"{own}^{{tree}}", fork))
        for pick in picks:
            self._take_pick(pick)
        for patch, commit in zip(old.patches, patches, strict=True):
            self._take_patch(patch, commit)

    def _as_commits(self, patches: tuple[Patch, ...]) -> Iterator[str]:
        self._git("add", "--all", "--force")
        commit = self._commit(self._git("write-tree"))
        for patch in patches:
            yield (commit := self._commit(self._applied(patch), commit))

    def _take_pick(self, pick: CherryPick) -> None:
        title = self._git("log", "-1", "--format=%s", pick.commit)
        name = f'{short_hash(pick.commit)} ("{title}")'
        is_merged = query("merge-base", pick.commit, self._onto) == [pick.commit]
        if not self._merge(name, pick.commit, is_merged=is_merged):
            return
        if self.patches:
            # A build's picks come before its patches, and this one may rest on them.
            self.patches.append(
                Patch(name=f"{short_hash(pick.commit)}.patch", text=self._last_diff())
            )
        else:
            self.picks.append(pick)

    def _take_patch(self, patch: Patch, commit: str) -> None:
        if not self._merge(patch.name, commit):
            return
        as_written = None
        self._git("read-tree", "HEAD^")
        with suppress(GitFailed):
            as_written = self._applied(patch)
        self._git("reset", "--quiet", "--hard")
        is_same = as_written == self._git("rev-parse", "HEAD^{tree}")
        self.patches.append(patch if is_same else Patch(name=patch.name, text=self._last_diff()))

    def _merge(self, name: str, commit: str, *, is_merged: bool = False) -> bool:
        """Whether it changed anything, and so made a commit."""
        try:
            self._git("cherry-pick", "--no-commit", commit)
        except GitFailed:
            files = tuple(self._git("diff", "--name-only", "--diff-filter=U").splitlines())
            if not files:
                raise
            self._git("reset", "--quiet", "--hard")
            # Later commits have worked on the lines of one that was merged.
            merged = Change(name=name, state="contained")
            conflict = Change(name=name, state="conflicts", files=files)
            self.changes.append(merged if is_merged else conflict)
            return False
        tree = self._git("write-tree")
        is_new = tree != self._git("rev-parse", "HEAD^{tree}")
        self.changes.append(Change(name=name, state="applies" if is_new else "contained"))
        if is_new:
            self._git("reset", "--quiet", "--hard", self._commit(tree, "HEAD"))
        return is_new

    def _applied(self, patch: Patch) -> str:
        git(self._folder, "apply", "--cached", "--whitespace=nowarn", "-", stdin=patch.text)
        return self._git("write-tree")

    def _last_diff(self) -> str:
        return git(self._folder, "diff", "--binary", "HEAD^", "HEAD")

    def _commit(self, tree: str, parent: str | None = None) -> str:
        parents = ("-p", parent) if parent else ()
        return self._git(*_AUTHOR, "commit-tree", "-m", "Carried", *parents, tree)

    def _git(self, *arguments: str) -> str:
        return git(self._folder, *arguments).strip()
