"""What a writer made, and putting it on standard output or in a file."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from agents.errors import InputError
from orchestrator.file_changes import change_files
from orchestrator.reports.terminal.page import Page, inert


@dataclass(frozen=True)
class Output:
    text: str
    notes: tuple[str, ...] = ()
    """For whoever asked; they go to stderr."""
    beside: dict[str, str] = field(default_factory=dict)
    """Files that the text names, by their path from its own folder."""


def deliver(output: Output, path: Path | None, *, force: bool) -> None:
    remarks = Page(stderr=True)
    if path is None:
        if output.beside:
            raise InputError(
                f"This needs files beside it ({', '.join(output.beside)}). Give --output FILE."
            )
        if sys.stdout.isatty():
            sys.stdout.write(inert(output.text.replace("\r\n", "\n")).plain)
        else:
            # Whatever the locale: a replaced character would be another path or prompt.
            sys.stdout.buffer.write(output.text.encode(errors="replace"))
        sys.stdout.flush()
    else:
        texts = {path.parent / name: text for name, text in output.beside.items()}
        files = {file: text.encode(errors="replace") for file, text in texts.items()}
        files[path] = output.text.encode(errors="replace")
        for file, content in files.items():
            if file.is_dir():
                raise InputError(f"{file} is a folder. Give --output the name of a file.")
            if file.is_file() and not force and file.read_bytes() != content:
                raise InputError(f"{file} exists. Choose another name, or add --force.")
        change_files(files.items())
        remarks.line(f"Wrote {', '.join(map(str, reversed(files)))}.")
    for note in output.notes:
        remarks.line(note)
