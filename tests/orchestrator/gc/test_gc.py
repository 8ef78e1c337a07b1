"""On a cache of synthetic files, laid out by the product's own paths."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from sqlalchemy import text

from agents.builds.cache import note_use
from agents.builds.pinning import pin_bin, pin_tree
from agents.builds.snapshots import snapshot_path
from agents.models.hub_cache import repository_folder
from agents.protocol.builds import BuildRequest
from agents.service.head import Head
from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.locks import hold
from agents.system.progress import Progress
from orchestrator.api.calls import answer_for_client
from orchestrator.store import records, store_registry
from orchestrator.store.address import configured_url
from orchestrator.store.database import Store
from orchestrator.store.troubles import Unavailable
from tests.agents.builds.tiny_project import FILES, build, saying, write
from tests.orchestrator.store.old_stores import install_released

A_YEAR_S = 365 * 86400


@pytest.fixture
def gc(command):
    def run(*options):
        return json.loads(command("gc", "--json", *options))

    return run


def grow_old():
    then = time.time() - A_YEAR_S
    for path in (
        *folders.cache().rglob("*"),
        *folders.kept().rglob("*"),
        *folders.home().glob("logs/*"),
    ):
        os.utime(path, (then, then), follow_symlinks=False)


def everything(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def cached_model(name):
    return write(repository_folder("synthetic/Tiny") / ("c" * 40), {name: "synthetic"}) / name


def synthetic_build(key, source, **fields):
    folder = write(folders.cache() / "builds" / (key * 24), {"bin/llama-server": "synthetic"})
    note_use(folder, BuildRequest(source=source, **fields))
    return folder


def change_state(state):
    with Store.open().write() as tx:
        tx.execute(text("UPDATE experiments SET state = :state"), {"state": state})


def queue(lab, tree="tree"):
    """An experiment on a working tree and a hub model. Gives all that it would use."""
    source = pin_tree(write(lab.folder / tree, FILES | saying(tree)), Progress())
    lab.submit(f"""
        builds: {{main: {{path: {tree}, cmake: {{TINY_LOUD: "ON"}}}}}}
        models: {{target: {{hf: synthetic/Tiny, file: {tree}-00002-of-00002.gguf}}}}
    """)
    shards = [cached_model(f"{tree}-0000{number}-of-00002.gguf") for number in (1, 2)]
    built = synthetic_build(source.sha256[0], source, cmake={"TINY_LOUD": "ON"})
    return [snapshot_path(source.sha256), built, *shards]


def test_an_experiment_keeps_its_things_until_it_has_been_over_for_a_while(any_database, lab, gc):
    snapshot, *others = used = queue(lab)
    grow_old()
    assert gc("--older-than", 0, "--unclaimed")["removed"] == []

    change_state("done")
    assert gc()["removed"] == []
    assert all(path.exists() for path in used)

    change_state("cancelled")
    gc("--older-than", 0)
    assert [path for path in used if path.exists()] == [snapshot]

    change_state("done")
    gc("--older-than", 0)
    assert not any(path.exists() for path in (snapshot, *others))


def test_a_dry_run_changes_nothing_and_lists_what_then_goes(lab, gc, command):
    queue(lab)
    change_state("done")
    before = everything(folders.cache())

    promised = gc("--older-than", 0, "--dry-run")
    assert "Would remove 3 items" in command("gc", "--older-than", 0, "--dry-run")

    assert everything(folders.cache()) == before
    assert gc("--older-than", 0) == promised | {"dry_run": False}


def test_records_keep_their_recipes_until_they_are_retracted(any_database, lab, gc, tmp_path):
    # The released store has a record, "fast", that superseded another, "plain".
    install_released(tmp_path)
    store = Store.open()
    source = pin_tree(write(tmp_path / "tree", FILES), Progress())
    with store.write() as tx:
        [fast] = records.current(tx)
        plain = records.before(tx, fast.record)
        recipe = plain.config.config.model_copy(update={"build": BuildRequest(source=source)})
        plain.config.config = recipe
    of_plain = [snapshot_path(source.sha256), synthetic_build("a", source)]
    of_both, of_fast = cached_model("target.gguf"), cached_model("drafter.gguf")
    other_options = synthetic_build("b", source, cmake={"TINY_LOUD": "ON"})
    things = [*of_plain, of_both, of_fast, other_options]

    def left():
        gc("--older-than", 0, "--unclaimed")
        return [path for path in things if path.exists()]

    def retract(holding):
        with store.write() as tx:
            records.retract(tx, records.find(tx, holding.record.id).record, "a test")

    assert left() == [*of_plain, of_both, of_fast]
    retract(fast)
    assert left() == [*of_plain, of_both]
    retract(plain)
    assert left() == []


def test_a_cached_build_that_a_spec_names_as_bin_is_kept(lab, gc):
    lab.bin = shutil.copytree(lab.bin, folders.cache() / "builds" / ("a" * 24) / "bin")
    (lab.bin.parent.with_suffix(".label")).write_text("recipe:x builds-of:x source:x")
    lab.submit("")
    assert gc("--older-than", 0)["removed"] == []


def test_using_a_build_counts_and_one_that_was_removed_is_made_again(lab, gc):
    source = pin_tree(write(lab.folder / "tree", FILES), Progress())
    server = Path(build(source).bin_folder) / "llama-server"
    lab.submit("")
    grow_old()
    build(source)
    assert "build" not in [entry["kind"] for entry in gc()["removed"]]

    grow_old()
    gc()
    assert not server.exists()
    build(source)
    assert server.exists()


def test_what_is_being_compiled_downloaded_or_logged_to_stays(lab, gc):
    source = pin_tree(write(lab.folder / "tree", FILES), Progress())
    folder = synthetic_build("a", source)
    work = folder.rename(folder.with_suffix(".work"))
    partial = cached_model("big.gguf.partial")
    logs = write(folders.home() / "logs", {"live.log": "", "old.log": ""})
    grow_old()

    with (
        hold(folder.with_suffix(".lock"), "", Progress()),
        hold(partial.parents[1] / "fetch.lock", "", Progress()),
        (logs / "live.log").open(),
    ):
        assert [entry["path"] for entry in gc("--unclaimed")["removed"]] == [str(logs / "old.log")]

    gc("--unclaimed")
    assert not any(
        p.exists() for p in (work, partial, snapshot_path(source.sha256), *logs.iterdir())
    )


def test_nothing_but_paddocks_own_caches_and_logs_is_touched(lab, gc, tmp_path):
    outside = write(tmp_path / "mine", {f"{'d' * 40}/mine.gguf": "", "mine.log": ""})
    model = cached_model("unused.gguf")
    links = [
        folders.cache() / "models/linked--repo",
        folders.cache() / "builds" / ("a" * 24),
        model.with_name("linked.gguf"),
        folders.home() / "logs/linked",
    ]
    within_a_build = folders.cache() / "builds" / ("b" * 24) / "link"
    for link in (*links, within_a_build):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(outside)
    write(folders.cache(), {"builds/notes.txt": "", "models/mine.gguf": "", "sources/git/HEAD": ""})
    write(folders.home(), {"paddock.db-spool/a1.json": "", "services/journal": ""})
    grow_old()
    before = everything(tmp_path)

    gc("--older-than", 0, "--unclaimed")

    assert before - everything(tmp_path) == {model}
    assert all(link.is_symlink() for link in links)
    assert not within_a_build.parent.exists()


def test_stores_that_share_a_cache_are_all_asked(sqlite_database, lab, gc, monkeypatch, tmp_path):
    theirs, their_home = queue(lab), folders.home()
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "second"))
    assert queue(lab)[1:] == theirs[1:]
    change_state("done")
    assert gc("--older-than", 0, "--unclaimed")["removed"] == []

    shutil.rmtree(their_home)
    assert len(gc("--older-than", 0)["removed"]) == 3


@pytest.mark.parametrize(
    ("revision", "cure"),
    [("0008", "`PADDOCK_HOME={} paddock db upgrade`"), ("9999", "the newer Paddock")],
)
def test_a_sharer_of_another_schema_gets_its_own_cure(
    sqlite_database, gc, monkeypatch, tmp_path, revision, cure
):
    their_home = folders.home()
    with Store.open().write() as tx:
        tx.execute(text("UPDATE alembic_version SET version_num = :to"), {"to": revision})
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "second"))
    with pytest.raises(PaddockError) as refused:
        gc()
    assert cure.format(their_home) in str(refused.value)
    assert "password" not in str(refused.value)


def test_a_joined_host_goes_by_its_heads_answer(sqlite_database, lab, gc, monkeypatch, tmp_path):
    used, heads_store = queue(lab), Store.open()
    store_registry.note_of(heads_store.url).unlink()
    spare = cached_model("spare.gguf")
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "joined"))
    monkeypatch.setenv("PADDOCK_ADDRESS", "127.0.0.1:1")
    monkeypatch.setattr(
        Head,
        "call",
        lambda _, route, sent: answer_for_client(heads_store, *route.split("/")[2:], sent),
    )

    gc("--older-than", 0, "--unclaimed")

    assert [path for path in (*used, spare) if path.exists()] == used
    assert not folders.home().exists()


def test_what_no_store_has_heard_of_stays_unless_it_can_be_made_again(lab, gc):
    lab.submit("")
    source = pin_tree(write(lab.folder / "tree", FILES), Progress())
    synthetic_build("a", source)
    cached_model("theirs.gguf")
    grow_old()

    assert [entry["kind"] for entry in gc()["removed"]] == ["build"]
    assert [entry["kind"] for entry in gc("--unclaimed")["removed"]] == ["snapshot", "model"]


@pytest.mark.provided
def test_without_an_answer_nothing_is_removed(sqlite_database, lab, gc, monkeypatch, tmp_path):
    pytest.importorskip("psycopg")
    log = write(folders.home() / "logs", {"old.log": ""}) / "old.log"
    cached_model("theirs.gguf")
    grow_old()
    with pytest.raises(PaddockError, match="the store has no experiments"):
        gc()

    with monkeypatch.context() as patched:
        patched.setenv("PADDOCK_DB", f"postgresql://me:hunter2@/down?host={tmp_path}")
        with pytest.raises(Unavailable):
            gc("--unclaimed")
        store_registry.leave_note(configured_url())
        note = store_registry.note_of(configured_url())
    with pytest.raises(PaddockError, match=f"another store.*delete {note}"):
        gc("--unclaimed")

    assert log.exists()
    assert "hunter2" not in note.read_text()


def test_the_links_to_a_renamed_server_go_and_the_server_stays(lab, gc):
    program = Path(shutil.copy(lab.bin / "llama-server", lab.folder / "renamed"))
    links = Path(pin_bin(program, Progress()).path)
    lab.submit(f"builds: {{main: {{bin: {program}}}}}")
    grow_old()
    gc("--unclaimed")
    assert links.exists()
    change_state("failed")
    gc("--unclaimed", "--older-than", 0)
    assert (links.exists(), program.exists()) == (False, True)
