"""What a report gives is enough for somebody with an empty store."""

import re
import subprocess

import pytest
from markdown_it import MarkdownIt

from agents.protocol.builds import Patch
from orchestrator import api
from orchestrator.render.blocks import Document, Listing, Section
from orchestrator.render.document.markdown import as_markdown
from orchestrator.render.document.reproducing import with_paddock
from orchestrator.results.report_data import logged_version
from orchestrator.spec.load import load_spec
from tests.support.awkward import PATCHES


def fenced(markdown):
    return [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"]


def test_a_ladder_step_gives_its_record_and_its_opponent(lab, command, monkeypatch, tmp_path):
    lab.run("""
        rounds: 2
        configs: {first: {flags: {threads: 1}}}
        workloads: {own: {prompts: [Write a page.], tokens: 8}}
    """)
    [record] = lab.records()
    step = f"base: {{from: {{record: {record.record_id}}}}}\n"
    step += "configs: {next: {flags: {threads: 2}}}"
    (tmp_path / "step.yaml").write_text(
        f"{step}\nrounds: 1\ncanary: off\npromotion: {{margin: 10%}}"
    )
    monkeypatch.setattr(lab, "spec", lambda *_: tmp_path / "step.yaml")
    theirs = lab.run("")
    text = command("report", "-o", "-").partition("Reproduce it")[2]
    assert "`paddock run reproduce.yaml`" in text

    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "stranger"))
    monkeypatch.delenv("PADDOCK_DB", raising=False)
    (tmp_path / "step.yaml").write_text(fenced(text)[0])
    ours = lab.run("")
    assert {(r.lane, r.fingerprint) for r in ours.results} == {
        (r.lane, r.fingerprint) for r in theirs.results
    }
    assert {r.config: r.opponent for r in ours.results} == {
        "record-first": None,
        "next": "record-first",
    }
    assert ours.policy == theirs.policy


def test_a_spec_names_its_patches_where_the_reader_saves_them(published, tmp_path):
    data = api.report_data(None)
    patch = Patch(name="fix.patch", text=PATCHES[0])
    config = data.setups[0].config
    config = config.model_copy(
        update={"build": config.build.model_copy(update={"patches": (patch,)})}
    )
    spec = """
folder: /srv/lab
builds: {main: {pypi: 0.3.38, patches: [../patches/fix.patch]}}
models: {target: {hf: a/b}}
workloads: {mixed: {suite: mixed}}
"""
    setups = (data.setups[0].model_copy(update={"config": config}),)
    _, *files = with_paddock(data.model_copy(update={"spec_text": spec, "setups": setups}))
    for file in files:
        (tmp_path / file.title).write_text(file.text)
    loaded = load_spec(tmp_path / files[0].title)
    [path] = loaded.spec.builds["main"].patches
    assert loaded.document.resolve(path).read_text() == patch.text


@pytest.mark.parametrize("patch", PATCHES)
def test_markdown_gives_every_byte_of_a_patch(patch, tmp_path):
    listing = Listing("my fix.patch", "diff", patch, folded=True)
    blocks = fenced(as_markdown(Document("t", "c", (), (), (Section("h", (listing,)),)), None).text)
    if re.search("[\r\f]", patch):
        subprocess.run(["sh", "-ec", blocks[1]], cwd=tmp_path, check=True)
        blocks = [(tmp_path / listing.title).read_bytes().decode()]
    assert blocks == [patch]


@pytest.mark.parametrize(
    ("log", "version"),
    [
        ("build: 6191 (f44f7931) with cc (Debian 12.2.0) for x86_64-linux-gnu", "b6191 (f44f7931)"),
        ("I cmn  common_params_print_info: build 0 (f5e6915c2) with GNU 12.2.0", "f5e6915c2"),
        ("build_info: b8500-0123abcde", "b8500 (0123abcde)"),
        ('{"build_commit": "f44f7931", "build_number": 6191, ', "b6191 (f44f7931)"),
        ("build: 0 (unknown) with cc", None),
    ],
)
def test_a_binary_is_known_by_what_it_logged(log, version):
    assert logged_version(log) == version
