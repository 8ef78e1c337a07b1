"""The templates that reports and the site share, and a report as one self-contained file."""

import base64
import hashlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from itertools import groupby

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from orchestrator.model import figures
from orchestrator.render.blocks import Block, Document, around_commands, printable
from orchestrator.render.cells import Cell
from orchestrator.render.charts import drawing, palette
from orchestrator.render.charts.kinds import Drawable
from orchestrator.render.document.contents import FINDINGS
from orchestrator.render.tables import Table

_PACKAGE = "orchestrator.render.document"
# A cell with more letters than this is a sentence, and may take several lines.
_LONGEST_LABEL = 44
_HALF_PAGE_LETTERS = 66
# What fits across a phone, with two letters' room between columns.
_PHONE_LETTERS = 37


def as_html(document: Document) -> str:
    """It loads nothing, and its own policy forbids all but its style sheet."""
    style = style_sheet()
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    template = templates().get_template("report.html")
    return template.render(
        document=document, findings=FINDINGS, style=Markup(style), style_sha256=digest
    )


@cache
def style_sheet() -> str:
    own = files(_PACKAGE).joinpath("templates/document.css").read_text(encoding="utf-8")
    return own + palette.dark_style_sheet()


@cache
def templates(*other_packages: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*other_packages, _PACKAGE)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    environment.globals["figures"] = figures
    environment.filters |= {
        "base64": lambda text: base64.b64encode(text.encode(errors="replace")).decode(),
        "by_kind": _by_kind,
        "cell": _cell,
        "day": lambda at: f"{at.astimezone(UTC):%Y-%m-%d}",
        "exact": _exact,
        "is_sentence": lambda text: len(text) > _LONGEST_LABEL and text.count(" ") > 3,
        "is_wide": _is_wide,
        "moment": _moment,
        "name": _name,
        "prose": _prose,
        "svg": _svg,
    }
    return environment


def _shown(value: object) -> object:
    return printable(value) if type(value) is str else value


def _by_kind(blocks: Iterable[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, which a wide page sets side by side."""
    return [(kind, list(own)) for kind, own in groupby(blocks, key=_kind)]


def _kind(block: Block) -> str:
    if isinstance(block, Table):
        letters = (sum(len(cell.text) for cell in row) for row in block.rows)
        is_figures = [column.align for column in block.columns[1:]] in (["right"], ["right"] * 2)
        if is_figures and max(letters, default=0) <= _HALF_PAGE_LETTERS:
            return "SmallTable"
    return type(block).__name__


def _is_wide(table: Table) -> bool:
    """Whether a phone would cut it off, however its cells wrap."""
    letters = 0
    for at, column in enumerate(table.columns):
        parts = column.header.split()
        for cell in (row[at] for row in table.rows):
            whole = column.align == "right" or cell.interval
            parts += (cell.main, cell.interval) if whole else re.split("[ /]", cell.text)
            if len(cell.text) > _LONGEST_LABEL and len(table.columns) > 2:
                return True
        letters += 2 + max(map(len, parts), default=0)
    return letters > _PHONE_LETTERS


def _cell(cell: Cell) -> Markup:
    if cell.interval:
        return Markup('<b>{}</b> <span class="interval">{}</span>').format(cell.main, cell.interval)
    return _name(cell.main)


def _name(text: str) -> Markup:
    """It may break at its slashes."""
    return Markup("/<wbr>").join(re.split(r"/(?=\w\w)", printable(text).strip()))


def _exact(text: str) -> Markup:
    """Every character of a patch.

    A browser reads a bare carriage return as a new line, and leaves the last break out of a copy.
    """
    return Markup(str(escape(text)).replace("\r", "&#13;") + "<br>")


def _moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _prose(sentence: str) -> Markup:
    parts = around_commands(printable(sentence))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if at % 2 else escape(part)
        for at, part in enumerate(parts)
    )


def _svg(chart: Drawable, *, wide: bool) -> Markup:
    return Markup(drawing.svg(chart, drawing.WIDE_PT if wide else drawing.NARROW_PT))
