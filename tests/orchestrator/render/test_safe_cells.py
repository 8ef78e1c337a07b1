"""Users' text in CSV and Markdown. Markdown is read back by markdown-it, with GitHub's tables."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from orchestrator.exchange.spreadsheets import csv_cell, write_csv
from orchestrator.render.markdown import markdown_table, markdown_text
from orchestrator.render.tables import Table

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
WORD_JOINER = "\u2060"
MARKUP = st.text("ab1 _*`~[]()<>&#;|\\!-+=.:/@$\n", min_size=1, max_size=12).filter(str.strip)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1", "-"])
def test_a_formula_is_kept_as_text(text):
    assert csv_cell(text) == f"'{text}"


def test_numbers_stay_numbers_and_a_csv_reader_gets_every_cell_back():
    file = io.StringIO(newline="")
    write_csv(file, ["=a", "b"], [[-0.031, "-1"], [None, 'x,"y"\nz'], [float("nan"), True]])
    file.seek(0)
    assert list(csv.reader(file)) == [
        ["'=a", "b"],
        ["-0.031", "-1"],
        ["", 'x,"y"\nz'],
        ["", "true"],
    ]


def texts_of(markdown):
    spans = [token.children for token in READER.parse(markdown) if token.type == "inline"]
    assert {child.type for children in spans for child in children} <= {"text"}
    return ["".join(c.content for c in children).replace(WORD_JOINER, "") for children in spans]


@given(MARKUP)
def test_text_reads_back_the_same_from_a_cell_a_heading_and_a_sentence(text):
    plain = " ".join(text.split())
    assert texts_of(markdown_table(Table.of(["h", "i"], [[text, "x"]]))) == ["h", "i", plain, "x"]
    assert texts_of(f"### {markdown_text(text)}") == [plain]
    assert texts_of(markdown_text(text)) == [plain]


def test_names_stay_readable_and_nobody_is_mentioned():
    assert markdown_text("Qwen3-Q4_K_M/n-max=2 +1.5%") == "Qwen3-Q4_K_M/n-max=2 +1.5%"
    assert texts_of(markdown_text("<script>&amp;")) == ["<script>&amp;"]
    assert "@octocat" not in READER.render(markdown_text("@octocat"))
