"""What a page is made of, for the terminal, Markdown and HTML alike. All text is plain."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from orchestrator.render.charts.kinds import Chart, Gains
from orchestrator.render.tables import Table

# Only what Paddock itself quotes, so that backticks in a user's text stay as they are.
_COMMAND = re.compile(r"`(paddock [^`\n]*|rounds|prompts|tokens|ignore_eos: false)`")
# Terminal colours, control characters, and marks that turn the direction of the text after them.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


@dataclass(frozen=True)
class Sentences:
    items: tuple[str, ...]
    warning: bool = False


@dataclass(frozen=True)
class Listing:
    title: str
    language: Literal["sh", "yaml", "diff"]
    text: str
    folded: bool = False
    is_the_answer: bool = False
    """Only then does the terminal show it."""


@dataclass(frozen=True)
class Facts:
    """Names and values, of which some are too long for a table: hashes, addresses."""

    title: str
    items: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Breakdown:
    """Tables that split up the one before them, folded away."""

    title: str
    tables: tuple[Table, ...]


Block = Table | Breakdown | Sentences | Chart | Gains | Listing | Facts
SectionKind = Literal["conclusion", "advice", "purpose", "study", "caveats", "reruns", "notes"]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
    kind: SectionKind = "study"


@dataclass(frozen=True)
class Document:
    title: str
    conclusion: str
    summary: tuple[str, ...]
    """Its id, its date and the like."""
    findings: tuple[Section, ...]
    provenance: tuple[Section, ...]
    subject: str = ""
    """The model, the card and llama.cpp's version."""
    answer: tuple[Section, ...] = ()
    """What follows the conclusion. A report folds the rest away."""

    @property
    def full_title(self) -> str:
        return ": ".join(filter(None, (self.title, self.subject)))


def sentences(items: Iterable[str | None], *, warning: bool = False) -> Sentences | None:
    said = tuple(dict.fromkeys(filter(None, items)))
    return Sentences(said, warning) if said else None


def section(title: str, *blocks: Block | None, kind: SectionKind = "study") -> list[Section]:
    """One section, or none if it has nothing to say."""
    present = tuple(block for block in blocks if block)
    return [Section(title, present, kind)] if present else []


def around_commands(sentence: str) -> list[str]:
    """Prose and quoted commands or spec keys by turns, beginning with prose."""
    return _COMMAND.split(sentence)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)
