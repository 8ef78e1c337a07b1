import json
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from agents.protocol.builds import Build, BuildRequest, CherryPick, GitSource
from agents.protocol.config import Config
from agents.system.errors import InputError
from orchestrator import api
from orchestrator.cli.main import app
from orchestrator.render.blocks import Document, Listing, Section
from orchestrator.render.document.contents import document_of
from orchestrator.render.document.markdown import as_markdown
from orchestrator.results import commands
from orchestrator.results.site import get_attempt
from orchestrator.store.database import Store
from tests.support.awkward import MARKUP, SCRIPT, private_parts


def paddock(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


class Rendered(HTMLParser):
    """Markdown as a CommonMark parser with GitHub's tables shows it."""

    def __init__(self, markdown):
        super().__init__()
        self.texts, self.tags, self.images = [], set(), []
        self.feed(MarkdownIt("commonmark").enable("table").render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.images += [value for name, value in attributes if name == "src"]

    def handle_data(self, text):
        if text.strip():
            self.texts.append(text.replace("\N{WORD JOINER}", ""))


def test_a_report_gives_the_conclusion_first_and_then_its_grounds(published, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = json.loads(paddock("report", "--json"))
    assert written["report"] == f"report-awkward-{published.report.id}/report.md"
    text = Path(written["report"]).read_text()
    page = Rendered(text)
    assert page.texts[0].startswith("awkward: target F32 on Synthetic MI50, llama.cpp ")
    assert page.texts[2] == published.report.conclusion
    visible, _, folded = text.partition("<details>")
    assert visible.count("| ---") and "![" not in visible and len(visible.splitlines()) < 40
    assert folded.endswith("</details>\n") and "\n###" not in folded.partition("Reproduce it")[2]
    assert page.images == [Path(chart).name for chart in written["charts"]] != []
    assert all(Path(chart).read_bytes().startswith(b"\x89PNG") for chart in written["charts"])
    assert "synthetic thermal slowdown" in text.partition("Rerun or dropped")[2]
    attempt = json.loads(paddock("logs", published.rerun, "--json"))[0]
    prepared = attempt["prepared"]
    assert {prepared["model"]["sha256"], prepared["build"]["binary_sha256"]} <= set(page.texts)
    assert '--model "$HOME"/target.gguf' in text
    assert "PATH" in attempt["env"] and " PATH=" not in text and " LANG=" in text
    assert private_parts(text) == []


def test_names_stay_text_in_markdown(published):
    text = paddock("report", "-o", "-")
    page = Rendered(text)
    assert {SCRIPT, MARKUP} <= set(page.texts)
    assert not page.tags & {"script", "img", "em", "a"}
    assert "@octocat" not in re.sub(r"(?s)```.*?```", "", text)


def test_a_sweeps_report_has_its_charts_and_folds_its_classes_away(lab):
    sweep = "{draft: drafter, sweep: {spec-draft-n-max: [2, 3]}}"
    lab.run(f"rounds: 2\npromotion: off\ndeterminism: off\nconfigs: {{d: {sweep}}}")
    report = as_markdown(document_of(api.in_public(api.report_data(None))), "chart")
    assert [chart.title.partition(" (")[0] for chart in report.charts.values()][:2] == [
        "decode t/s against spec-draft-n-max",
        "acceptance against spec-draft-n-max",
    ]
    assert re.search(r"\| all prompts \|(.*\n)+<details><summary>By class.*\n\n\|", report.text)


def test_the_paths_to_replace_are_named_as_the_spec_has_them(lab):
    (lab.folder / "link").symlink_to(lab.bin)
    report = lab.run(
        f"rounds: 1\nbuilds: {{main: {{bin: {lab.folder}/link}}}}\nconfigs: {{a: {{}}}}"
    )
    texts = Rendered(paddock("report", report.id, "-o", "-")).texts
    [said] = [text for text in texts if "author's machine" in text]
    assert "/link, target.gguf and drafter.gguf. Put" in said


def test_a_spec_cannot_close_its_code_block():
    spec = "# ```\n```\n<script>\n"
    listing = Listing("</summary><img>", "yaml", spec, folded=True)
    document = Document("t", "c", (), (Section("h", (listing,)),), ())
    page = Rendered(as_markdown(document, None).text)
    assert page.texts[-2:] == [listing.title, spec]


def test_a_report_goes_only_where_it_belongs(published, tmp_path):
    spec = tmp_path / "spec.yaml"
    spec.write_text("mine")
    for arguments in (["-o", spec], ["--html", "-o", tmp_path / "report.md"]):
        with pytest.raises(InputError, match="Name a folder"):
            paddock("report", *arguments)
    assert spec.read_text() == "mine"
    with pytest.raises(InputError, match='no experiment "absent"'):
        paddock("report", "absent")


def test_an_experiment_that_has_not_run_says_so(lab):
    lab.submit("name: later")
    assert Rendered(paddock("report", "-o", "-")).texts[2] == "It has not started yet."


def test_a_shell_reads_a_server_command_back_with_its_own_home():
    words = ["~/my models/a.gguf", "--grammar", "root ::= 'a' | $(b)", "--seed", "-1"]
    program = ["/bin/sh", "-c", 'printf "%s\\n" "$LIBS" "$@"', "sh", *words]
    line = commands.server_command(program, {"LIBS": "~/a b:~/c"})
    said = subprocess.check_output(["/bin/bash", "-c", line], env={"HOME": "/h"}, text=True)
    assert said.splitlines() == ["/h/a b:/h/c", "/h/my models/a.gguf", *words[1:]]


def test_the_build_commands_check_out_the_commit_with_its_cherry_pick(tmp_path):
    def shell(script):
        author = {
            f"GIT_{who}_{what}": "a"
            for who in ("AUTHOR", "COMMITTER")
            for what in ("NAME", "EMAIL")
        }
        env = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path), **author}
        return subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, env=env, text=True)

    history = "for f in wanted later picked; do touch $f; git add $f; git commit -qm $f; done"
    picked, _, wanted = shell(f"git init -q up; cd up; {history}; git log --format=%H").split()
    url = "https://example.invalid/up"
    shell(f"git config --global url.{tmp_path}/up.insteadOf {url}")
    source = GitSource(url=url, commit=wanted, cherry_picks=(CherryPick(url=url, commit=picked),))
    build = Build(
        key="k",
        bin_folder="",
        backend="cuda",
        arch="sm_89",
        toolchain="",
        commit=wanted,
        binary_sha256="",
    )
    steps = commands.build_commands(BuildRequest(source=source, cmake={"X": "a b"}), build)
    said = shell(f'cmake() {{ printf "%s\\n" "$@"; }}\n{steps}').splitlines()
    assert {"-DCMAKE_CUDA_ARCHITECTURES=89-real", "-DX=a b"} <= set(said)
    assert sorted(file.name for file in (tmp_path / "llama.cpp").glob("[a-z]*")) == [
        "picked",
        "wanted",
    ]


def test_the_site_leaves_out_an_inherited_path_and_a_config_keeps_its_own(published):
    with Store.open().read() as tx:
        env = get_attempt(tx, published.rerun).env
    assert "LANG" in env and "PATH" not in env
    own = {"PATH": "/opt/wrapper"}
    assert commands.without_inherited_path(own, Config.model_construct(env=own)) == own
