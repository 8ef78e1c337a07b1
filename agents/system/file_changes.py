"""Writing and removing a user's files: all of them, or none."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from agents.system.errors import InputError, PaddockError
from agents.system.frozen import content_hash


def change_files(written: Iterable[tuple[Path, bytes]], removed: Iterable[Path] = ()) -> None:
    """Each is written beside its place, and only then do they take their names, in this order."""
    drafts: dict[Path, Path | None] = {}
    with ExitStack() as undo:
        for file, content in written:
            with _explained(file):
                if _is_stream(file):
                    with file.open("ab") as stream:
                        stream.write(content)
                else:
                    drafts[file.resolve()] = _draft(file.resolve(), content, undo)
        drafts |= dict.fromkeys(removed)
        for file, draft in drafts.items():
            with _explained(file):
                _keep_until_done(file, undo)
                draft.replace(file) if draft else file.unlink()
        undo.pop_all()
    for file in drafts:
        _beside(file, "old").unlink(missing_ok=True)


def _is_stream(file: Path) -> bool:
    """It can't be replaced. /dev/stdout may lead to a file that a shell is appending to."""
    is_descriptor = file == Path("/dev/stdout") or file.parent == Path("/dev/fd")
    return is_descriptor or (file.exists() and not (file.is_file() or file.is_dir()))


def _draft(file: Path, content: bytes, undo: ExitStack) -> Path:
    if file.is_dir():
        raise InputError(f"{file} is a folder. Move it, or write elsewhere. Nothing was changed.")
    if file.exists() and not os.access(file, os.W_OK):
        raise PermissionError("Permission denied")
    for folder in reversed(file.parents):
        if not folder.exists():
            folder.mkdir()
            undo.callback(_quietly_remove, folder)
        elif not folder.is_dir():
            raise InputError(
                f"{folder} is a file, where a folder is needed. Move it, or write elsewhere. "
                "Nothing was changed."
            )
    draft = _beside(file, "new")
    undo.callback(_quietly_remove, draft)
    draft.unlink(missing_ok=True)
    with draft.open("xb") as opened:
        if file.exists():
            shutil.copymode(file, draft)
        opened.write(content)
    return draft


def _keep_until_done(file: Path, undo: ExitStack) -> None:
    if not file.exists():
        undo.callback(_quietly_remove, file)
        return
    old = _beside(file, "old")
    old.unlink(missing_ok=True)
    undo.callback(_quietly_remove, old)
    try:
        old.hardlink_to(file)
    except OSError:
        shutil.copy2(file, old)
    undo.callback(old.replace, file)


def _beside(file: Path, ending: str) -> Path:
    """Always the same name, so that the next try clears up after one that was killed."""
    return file.with_name(f".paddock-{content_hash(ascii(file.name))[:16]}.{ending}")


def _quietly_remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PaddockError(
            f"{file} could not be written: {error.strerror or error}. Nothing was changed. Check "
            "the permissions of it and its folder, and that the disk has room."
        ) from error
