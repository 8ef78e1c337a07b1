"""The host's one bare repository. Forks share most of their history, so they share it too."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from agents.builds.git import GitFailed, git, remote_git
from agents.system import folders
from agents.system.errors import InputError, Missing, PaddockError
from agents.system.frozen import content_hash
from agents.system.locks import hold
from agents.system.progress import Progress

_FULL_COMMIT = re.compile(r"[0-9a-f]{40}")
_SHORT_COMMIT = re.compile(r"[0-9a-f]{4,39}")
_REF_NAME = re.compile(r"\w[\w./+@#=,-]*")
_NO_REPOSITORY = re.compile(r"not appear to be a git repository|repository .*not found", re.I)


def repository_folder() -> Path:
    return folders.cache() / "sources" / "git"


def has_commit(commit: str) -> bool:
    """Whether the commit was fetched whole: only then does it get its ref."""
    return (
        bool(_FULL_COMMIT.fullmatch(commit))
        and (repository_folder() / "refs" / "pinned" / commit).is_file()
    )


def query(*arguments: str) -> list[str]:
    """The words that a local git command prints; none if it finds nothing."""
    return git(repository_folder(), *arguments, accept=(0, 1)).split()


def first_parents(commit: str) -> list[str]:
    """The commit and those before it, newest first, as far as they were fetched."""
    return query("rev-list", "--first-parent", commit)


def keep(commit: str) -> str:
    if not has_commit(commit):
        git(repository_folder(), "update-ref", f"refs/pinned/{commit}", commit)
    return commit


@dataclass(frozen=True)
class Remote:
    url: str
    progress: Progress

    def resolve(self, ref: str | None) -> str:
        """Fetch a branch, tag or commit, and return the full commit. None is HEAD."""
        ref = ref or "HEAD"
        if not _REF_NAME.fullmatch(ref) or ".." in ref:
            raise InputError(f'"{ref}" is not the name of a branch, tag or commit.')
        if _FULL_COMMIT.fullmatch(ref.lower()):
            return self.fetch_commit(ref.lower())
        named = self.list_refs(ref, f"refs/{ref}", f"refs/heads/{ref}", f"refs/tags/{ref}")
        if len(set(named.values())) > 1:
            raise InputError(f'"{ref}" is ambiguous in {self.url}. Write {" or ".join(named)}.')
        if named:
            return self.fetch_ref(*named.popitem())
        if _SHORT_COMMIT.fullmatch(ref.lower()) and (commit := self._search(ref.lower())):
            return commit
        raise InputError(
            f'{self.url} has no branch, tag or commit "{ref}". Check the spelling; a commit that '
            "is on no branch needs all 40 digits."
        )

    def has_branch(self, ref: str) -> bool:
        name = ref.removeprefix("refs/").removeprefix("heads/")
        return ref == "HEAD" or bool(self.list_refs(f"refs/heads/{name}"))

    def list_refs(self, *names: str) -> dict[str, str]:
        """The commits of those refs, named in full, that the remote has."""
        peeled = [f"{name}^{{}}" for name in names]
        listing = self._contact("ls-remote", "--", self.url, *names, *peeled)
        found = {name: commit for commit, name in re.findall(r"^(\w{40})\t(\S+)$", listing, re.M)}
        return {name: found.get(f"{name}^{{}}", found[name]) for name in names if name in found}

    def fetch_ref(self, name: str, commit: str) -> str:
        if not has_commit(commit):
            with self._writing():
                self._fetch(f"+{name}:refs/incoming")
                # The ref may have moved since it was listed.
                commit = keep(query("rev-parse", "refs/incoming^{commit}")[0])
        return commit

    def fetch_commit(self, commit: str) -> str:
        if not _FULL_COMMIT.fullmatch(commit):
            raise InputError(f'"{commit}" is not a full commit id.')
        if has_commit(commit):
            return commit
        # Not every server hands out a commit by its id, but each lists its branches.
        with suppress(PaddockError):
            return self.fetch_ref(commit, commit)
        if found := self._search(commit):
            return found
        raise Missing(f"{self.url} has no commit {commit}. Check it, and that it was pushed.")

    def deepen(self, commit: str) -> None:
        """Fetch the history that a shallow clone, used as a source earlier, left out."""
        with self._writing():
            if (repository_folder() / "shallow").exists():
                self._contact(
                    "fetch", "--progress", "--no-tags", "--unshallow", "--", self.url, commit
                )

    def _search(self, digits: str) -> str | None:
        ours = f"refs/remotes/{content_hash(self.url)[:16]}"
        with self._writing():
            self._fetch(f"+refs/heads/*:{ours}/heads/*", f"+refs/tags/*:{ours}/tags/*")
            # Only this remote's history: another host must find the commit at the same address.
            matches = [c for c in query("rev-list", f"--glob={ours}") if c.startswith(digits)]
            if len(matches) > 1:
                raise InputError(f'Several commits begin with "{digits}". Give more digits.')
            return keep(matches[0]) if matches else None

    def _fetch(self, *refspecs: str) -> None:
        options = ["--progress", "--no-tags", "--prune", "--update-shallow"]
        self._contact("fetch", *options, "--no-recurse-submodules", "--", self.url, *refspecs)

    def _contact(self, *arguments: str) -> str:
        label = f"Fetching {self.url}"
        try:
            return remote_git(repository_folder(), *arguments, label=label, progress=self.progress)
        except GitFailed as failure:
            kind = Missing if _NO_REPOSITORY.search(failure.output) else PaddockError
            raise kind(
                f"Could not fetch from {self.url}: {failure.output} Check the address and the "
                "connection; a private repository needs git's credential helper or an ssh key."
            ) from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        folder = repository_folder()
        with hold(folder.with_suffix(".lock"), "another git fetch", self.progress):
            if not folder.exists():
                fresh = folder.with_suffix(".partial")
                shutil.rmtree(fresh, ignore_errors=True)
                git(folder.parent, "init", "--quiet", "--bare", "--template=", str(fresh))
                fresh.rename(folder)
            # Left by a fetch that was killed, they would block every later one.
            stale = [*folder.glob("*.lock"), *folder.glob("refs/*.lock")]
            for lock in (*stale, *folder.glob("refs/remotes/**/*.lock")):
                lock.unlink()
            yield
