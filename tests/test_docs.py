"""What the docs and the messages tell a user to type or to open exists."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from orchestrator.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
QUOTING = sorted(
    file
    for pattern in ("experiments/*", "infra/**/*.*", "agents/**/*.py", "orchestrator/**/*.py")
    for file in ROOT.glob(pattern)
)
# In backticks, at the start of a line of a listing, or as a unit starts it.
COMMAND = re.compile(
    r"(?:`|^ *|^\$ |/token |/bin/)paddock ((?:[a-z]+\b(?![.=])|--)[^`#|\n]*)", re.M
)


def unknown_words(line):
    command, words = get_command(app), re.sub(r'"[^"]*"', "", line).split()
    while hasattr(command, "commands") and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if (word := words.pop(0)) not in command.commands:
            return [word]
        command = command.commands[word]
    known = {"--help", *(name for p in command.params for name in (*p.opts, *p.secondary_opts))}
    return [
        flag
        for flag in re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(words))
        if flag not in known
    ]


def test_every_quoted_command_and_flag_exists():
    lines = {
        line: file.name for file in (*PAGES, *QUOTING) for line in COMMAND.findall(file.read_text())
    }
    assert "status --watch" in lines
    assert {(file, line) for line, file in lines.items() if unknown_words(line)} == set()


@pytest.mark.parametrize("line", ["rnu x.yaml", "export yaml", "db copy --to x", "show -z"])
def test_a_wrong_one_is_noticed(line):
    assert unknown_words(line)


def anchors_of(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    links = [
        (page, page.parent / file if file else page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text())
    ]
    assert links
    assert [
        (page.name, target.name, anchor)
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ] == []


def test_every_file_or_folder_of_the_source_that_a_page_names_is_there():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
    named = r"`((?:agents|orchestrator|tests|benchmarks)/[a-z0-9_/.]+)`"
    paths = {path for page in pages for path in re.findall(named, page.read_text())}
    assert paths and not [path for path in paths if not (ROOT / path).exists()]
