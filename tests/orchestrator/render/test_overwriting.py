"""An export changes all of its files or none, and unpublishes nothing by a slip."""

import os
import subprocess
from pathlib import Path

import pytest

from agents.system.errors import InputError, PaddockError
from agents.system.file_changes import change_files
from tests.orchestrator.exchange.result_files import jsonl, record
from tests.orchestrator.store.old_stores import install_released

pytestmark = pytest.mark.usefixtures("sqlite_database")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def folder(tmp_path, command):
    install_released(tmp_path)
    command("export", "site", tmp_path / "site", "--title", "Before")
    return tmp_path / "site"


def test_another_home_does_not_empty_a_published_site(folder, command, tmp_path, monkeypatch):
    before = contents(folder)
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "hmoe"))
    with pytest.raises(InputError, match="no store"):
        command("export", "site", folder)
    command("db", "upgrade")
    with pytest.raises(InputError, match="shows 2 experiments that this store does not have"):
        command("export", "site", folder)
    assert contents(folder) == before
    command("export", "site", folder, "--force")
    assert not list(folder.glob("experiments/*"))


def test_nor_one_of_imported_figures(command, tmp_path, monkeypatch):
    (tmp_path / "bench.jsonl").write_text(jsonl(record()))
    command("import", tmp_path / "bench.jsonl")
    command("export", "site", tmp_path / "site")
    monkeypatch.setenv("PADDOCK_HOME", str(tmp_path / "hmoe"))
    command("db", "upgrade")
    with pytest.raises(InputError, match="shows 1 imported figure"):
        command("export", "site", tmp_path / "site")


@pytest.mark.parametrize("obstacle", ["a file for a folder", "a folder for a page"])
def test_something_in_the_way_stops_an_export_before_it_changes_anything(folder, command, obstacle):
    if obstacle == "a file for a folder":
        (folder / "attempts").rename(folder / "moved").with_name("attempts").touch()
    else:
        (folder / "imported.html").unlink()
        (folder / "imported.html").mkdir()
    before = contents(folder)
    with pytest.raises(InputError, match="Nothing was changed"):
        command("export", "site", folder, "--title", "After")
    assert contents(folder) == before


def test_a_full_disk_leaves_the_earlier_file_whole(lab, tmp_path):
    install_released(tmp_path)
    (small := tmp_path / "small").mkdir()
    script = 'mount -t tmpfs -o size=4k none "$0" && echo mine > "$0/r.html" && { "$@"; ls -A "$0"; cat "$0"/*; }'  # noqa: E501
    before = ["unshare", "--mount", "sh", "-c", script, small]
    if subprocess.run([*before, "true"], capture_output=True, check=False).returncode:
        pytest.skip("it needs a mount namespace")
    for words in (["report"], ["export", "samples", "--force"]):
        done = lab.paddock(*words, "-o", small / "r.html", before=before)
        assert done.stdout == "r.html\nmine\n" and "No space left" in done.stderr


@pytest.mark.parametrize("blow", [KeyboardInterrupt, PermissionError])
def test_a_stop_among_the_renames_is_undone(tmp_path, monkeypatch, blow):
    for name in ("old", "stale", "last"):
        (tmp_path / name).write_text("before")
    before, unlink = contents(tmp_path), Path.unlink

    def refusing(path, **options):
        if path.name == "last":
            raise blow
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", refusing)
    written = [(tmp_path / "old", b"after"), (tmp_path / "new" / "file", b"after")]
    with pytest.raises((KeyboardInterrupt, PaddockError)):
        change_files(written, [tmp_path / "stale", tmp_path / "last"])
    assert contents(tmp_path) == before


def test_links_modes_and_pipes_stay_what_they_are(tmp_path):
    (real := tmp_path / "real").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(real)
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        change_files([(link, b"new"), (Path(f"/dev/fd/{writing}"), b"piped")])
        os.close(writing)
        assert pipe.read() == b"piped"
    assert link.is_symlink() and (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)
