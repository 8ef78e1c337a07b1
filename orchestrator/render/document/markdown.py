"""A document as GitHub Markdown, and the charts that it refers to."""

import base64
import html
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import quote

from orchestrator.render.blocks import (
    Block,
    Breakdown,
    Document,
    Facts,
    Listing,
    Section,
    Sentences,
    around_commands,
    printable,
)
from orchestrator.render.charts.kinds import Chart, Drawable
from orchestrator.render.document.contents import FINDINGS
from orchestrator.render.markdown import markdown_table, markdown_text
from orchestrator.render.tables import Table


@dataclass(frozen=True)
class MarkdownReport:
    text: str
    charts: dict[str, Drawable]
    """By the name of the file that the text expects beside it."""


def as_markdown(document: Document, chart_stem: str | None) -> MarkdownReport:
    """Without a stem for their files' names, the charts are left out."""
    charts: dict[str, Drawable] = {}

    def written(block: Block, heading: str) -> str | None:
        match block:
            case Table():
                return _table(block)
            case Sentences():
                return _sentences(block)
            case Facts():
                return _facts(block)
            case Breakdown():
                return _folded(block.title, "\n\n".join(map(_table, block.tables)))
            case Listing():
                return _listing(block)
        if chart_stem is None:
            return None
        file = f"{chart_stem}-{len(charts) + 1}.png"
        # A picture gets passed on without the heading that names its card.
        titled = replace(block, title=f"{block.title} ({heading})")
        charts[file] = titled if isinstance(block, Chart) else block
        return f"![{markdown_text(block.title)}]({quote(file)})"

    def body(section: Section) -> list[str]:
        return [text for block in section.blocks if (text := written(block, section.title))]

    def headed(sections: Iterable[Section]) -> list[str]:
        bodies = ((section.title, body(section)) for section in sections)
        return [x for title, own in bodies if own for x in (f"### {markdown_text(title)}", *own)]

    paragraphs = [
        f"## {markdown_text(document.full_title)}",
        f"<sub>{markdown_text(' · '.join(document.summary))}</sub>",
        _prose(document.conclusion),
        *headed(document.answer),
    ]
    folds = [(FINDINGS, headed(document.findings))]
    folds += [(section.title, body(section)) for section in document.provenance]
    paragraphs += [_folded(title, "\n\n".join(own)) for title, own in folds if own]
    return MarkdownReport(printable("\n\n".join(paragraphs)) + "\n", charts)


def _table(table: Table) -> str:
    return "\n\n".join([markdown_table(table), *map(_prose, table.footnotes)])


def _sentences(sentences: Sentences) -> str:
    lines = list(map(_prose, sentences.items))
    if len(lines) > 1:
        lines = [f"- {line}" for line in lines]
    if sentences.warning:
        lines = [f"> {line}" for line in ("[!WARNING]", *lines)]
    return "\n".join(lines)


def _facts(facts: Facts) -> str:
    items = [f"- {markdown_text(name)}: {_code(value)}" for name, value in facts.items]
    return "\n".join([f"**{markdown_text(facts.title)}**", "", *items])


def _listing(listing: Listing) -> str:
    code = _fenced(listing.language, listing.text)
    if listing.language == "diff" and printable(listing.text).replace("\xa0", " ") != listing.text:
        # Markdown has one kind of line ending, and a browser copies a no-break space as a space.
        encoded = base64.encodebytes(listing.text.encode(errors="replace")).decode()
        command = f"base64 -d > {shlex.quote(listing.title)} <<'END.'\n{encoded}END."
        said = "A copy would lose some characters, such as carriage returns. This saves it whole:"
        code += f"\n\n{said}\n\n{_fenced('sh', command)}"
    if listing.folded:
        return _folded(listing.title, code)
    return f"{_prose(listing.title)}:\n\n{code}"


def _fenced(language: str, text: str) -> str:
    """A patch may end in a blank line, and does not apply without it."""
    text = printable(text).removesuffix("\n")
    fence = _more_backticks_than(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def _folded(title: str, markdown: str) -> str:
    # Markdown is not read within this tag, but GitHub still finds mentions and issue numbers.
    title = html.escape(" ".join(title.split()), quote=False)
    title = re.sub("[@#]", r"\g<0>&#8288;", title)
    return f"<details><summary>{title}</summary>\n\n{markdown}\n\n</details>"


def _prose(sentence: str) -> str:
    parts = around_commands(printable(sentence))
    written = ""
    for at, part in enumerate(parts):
        if at % 2:
            written += _code(part)
        else:
            before = " " * (at > 0 and part[:1].isspace())
            after = " " * (at < len(parts) - 1 and part[-1:].isspace())
            written += before + markdown_text(part) + after
    return written


def _code(text: str) -> str:
    text = " ".join(printable(text).split())
    ticks, pad = _more_backticks_than(text, 1), " " * ("`" in text)
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _more_backticks_than(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
