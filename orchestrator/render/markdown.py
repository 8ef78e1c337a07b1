"""GitHub Markdown in which users' text stays text: no markup, HTML, mention or new cell."""

import re

from orchestrator.render.tables import Table

_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_MARKUP = re.compile(
    r"[\\`*\[\]|~$#]"
    # Between letters an underscore means nothing, and names like Q4_K_M stay readable.
    r"|(?<![^\W_])_|_(?![^\W_])"
    # These begin a list or underline a heading.
    r"|^[-+=](?=[-+= ]|$)"
)
_NUMBERED = re.compile(r"^(\d+)([.)](?: |$))")
# GitHub finds mentions, issue numbers and addresses after it has undone escapes.
_LINKED = re.compile(r"(@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.))", re.IGNORECASE)


def markdown_text(text: str) -> str:
    """On one line, for a table's cell, a heading or a sentence."""
    text = _MARKUP.sub(r"\\\g<0>", _BLANKS.sub(" ", text).strip())
    text = re.sub("[&<>]", lambda found: _ENTITIES[found[0]], _NUMBERED.sub(r"\1\\\2", text))
    return _LINKED.sub(r"\1&#8288;", text)


def markdown_table(table: Table) -> str:
    """Without its footnotes."""
    head = [markdown_text(column.header) for column in table.columns]
    rule = ["---:" if column.align == "right" else "---" for column in table.columns]
    body = ([markdown_text(cell.text) for cell in row] for row in table.rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in (head, rule, *body))
