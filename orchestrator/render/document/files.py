"""Where a report's files go."""

import re
from pathlib import Path

from agents.system.errors import InputError
from agents.system.file_changes import change_files
from orchestrator.render.blocks import Document
from orchestrator.render.charts.drawing import png
from orchestrator.render.document.html import as_html
from orchestrator.render.document.markdown import as_markdown

HTML_ENDINGS = (".html", ".htm")
MARKDOWN_ENDINGS = (".md", ".markdown")


def default_name(name: str, experiment_id: str) -> str:
    words = re.findall(r"[A-Za-z0-9]+", name)
    return "-".join(["report", *words[:6], experiment_id])


def write_report(document: Document, place: Path, *, html: bool) -> list[Path]:
    """The report first, then its charts. A place without a report's ending is a folder."""
    if place.suffix.lower() not in (HTML_ENDINGS if html else MARKDOWN_ENDINGS):
        if place.is_file() or place.suffix.lower() in (*HTML_ENDINGS, *MARKDOWN_ENDINGS, ".pdf"):
            ending = ".html" if html else ".md"
            raise InputError(f"{place} can't take this report. Name a folder, or a {ending} file.")
        place /= "report.html" if html else "report.md"
    if html:
        files = {place: as_html(document).encode()}
    else:
        report = as_markdown(document, f"{place.stem}-chart")
        charts = {place.with_name(name): png(chart) for name, chart in report.charts.items()}
        files = {place: report.text.encode(), **charts}
    change_files(files.items())
    return list(files)
