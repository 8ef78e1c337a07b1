"""Which files of a user's working tree are its source, and how they differ from its commit."""

import os
import tempfile
from pathlib import Path

from agents.builds.git import GitFailed, git, git_is_installed
from agents.system import folders

_OUTPUT_MARKERS = ("CMakeCache.txt", "pyvenv.cfg", "CACHEDIR.TAG")
_PLAIN_DIFF = ("--binary", "--no-color", "--no-ext-diff", "--no-textconv")
_PREFIXES = ("--src-prefix=a/", "--dst-prefix=b/")


def source_files(tree: Path) -> list[str]:
    """Relative paths of what git tracks or would add, without build output and models."""
    if _commit(tree):
        names = _listed(tree, "ls-files", "-z", "--cached") + _untracked(tree)
    elif git_is_installed():
        with tempfile.TemporaryDirectory() as empty:
            git(Path(empty), "init", "--quiet", "--bare", "--template=")
            names = _untracked(tree, f"--git-dir={empty}", "--work-tree=.")
    else:
        names = _walk(tree)
    files: set[str] = set()
    for name in names:
        path = tree / name
        if path.is_dir() and not path.is_symlink():
            # A submodule or a nested clone, unless it was never checked out.
            nested = source_files(path) if (path / ".git").exists() else _walk(path)
            files.update(f"{name.rstrip('/')}/{inner}" for inner in nested)
        elif path.is_file() or path.is_dir():
            files.add(name)
    return sorted(files)


def commit_and_diff(tree: Path) -> tuple[str | None, str | None]:
    """The diff includes new files, and `git apply` takes it."""
    if not (commit := _commit(tree)):
        return None, None
    diff = ("diff", *_PLAIN_DIFF, *_PREFIXES)
    parts = [git(tree, *diff, "--relative", "--submodule=diff", "HEAD", "--", users_config=True)]
    for name in _untracked(tree):
        added = ("--no-index", "--", os.devnull, name)
        parts.append(git(tree, *diff, *added, users_config=True, accept=(0, 1)))
    return commit, os.fsencode("".join(parts)).decode(errors="replace") or None


def _commit(tree: Path) -> str | None:
    # A tree that merely lies inside another repository is not that repository's commit.
    if not git_is_installed():
        return None
    try:
        if not _listed(tree, "ls-files", "-z", "--cached"):
            return None
        return git(tree, "rev-parse", "--verify", "HEAD", users_config=True).strip()
    except GitFailed:
        return None


def _listed(tree: Path, *arguments: str) -> list[str]:
    return git(tree, *arguments, users_config=True).split("\0")[:-1]


def _untracked(tree: Path, *git_options: str) -> list[str]:
    names = _listed(tree, *git_options, "ls-files", "-z", "--others", "--exclude-standard")
    inner = {name.rstrip("/").rpartition("/")[0] for name in names} - {""}
    parents = {str(parent) for folder in inner for parent in Path(folder, "_").parents[:-1]}
    output = tuple(f"{parent}/" for parent in parents if _is_output(tree / parent))
    return [name for name in names if not name.rstrip("/").startswith(output) and _is_source(name)]


def _walk(tree: Path) -> list[str]:
    names = []
    for folder, inner, files in os.walk(tree):
        inner[:] = [name for name in inner if name != ".git" and not _is_output(Path(folder, name))]
        links = [name for name in inner if Path(folder, name).is_symlink()]
        names += [str(Path(folder, name).relative_to(tree)) for name in files + links]
    return [name for name in names if _is_source(name)]


def _is_source(name: str) -> bool:
    return Path(name).name != ".git" and not name.endswith((".gguf", ".safetensors"))


def _is_output(folder: Path) -> bool:
    ours = (folders.cache().resolve(), folders.home().resolve())
    return folder in ours or any((folder / marker).exists() for marker in _OUTPUT_MARKERS)
