import shutil

import pytest

from agents.builds.checkouts import check_out, fetch_source
from agents.builds.pinning import pin_tree
from agents.protocol.builds import BuildRequest
from agents.system import folders
from agents.system.errors import PaddockError
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, commit, git, repository, saying, write

CLUTTER = {"out/CMakeCache.txt": "", "out/a/b.o": "", "model.gguf": ""}


def content(source, folder):
    check_out(BuildRequest(source=source), folder, Progress())
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_a_dirty_tree_is_kept_as_it_was_with_a_diff_that_remakes_it(tmp_path):
    tree = repository(tmp_path / "tree")
    head = commit(tree, {".gitignore": "*.log\n", "gone.txt": "gone\n"})
    (tree / "gone.txt").unlink()
    changes = saying("two") | {"new file.c": "int added;\n"}
    source = pin_tree(write(tree, changes | CLUTTER | {"run.log": ""}), Progress())
    write(tree, saying("three"))

    assert content(source, tmp_path / "out") == FILES | changes | {".gitignore": "*.log\n"}
    assert source.commit == head
    git(tmp_path, "clone", "-q", tree, "clone")
    git(tmp_path / "clone", "apply", write(tmp_path, {"kept.diff": source.diff}) / "kept.diff")
    assert pin_tree(tmp_path / "clone", Progress()).sha256 == source.sha256


@pytest.mark.parametrize("git_installed", [True, False])
def test_a_plain_folder_is_source_without_its_output(tmp_path, monkeypatch, git_installed):
    tree = write(repository(tmp_path / "outer") / "tree", FILES | CLUTTER)
    if not git_installed:
        monkeypatch.setenv("PATH", str(tmp_path))
    source = pin_tree(tree, Progress())

    assert content(source, tmp_path / "out") == FILES
    assert (source.commit, source.diff) == (None, None)


def test_a_link_out_of_the_tree_is_copied_so_that_edits_there_do_not_reach_it(tmp_path):
    tree = write(tmp_path / "tree", FILES)
    (tree / "far.h").symlink_to(write(tmp_path, {"far.h": "before"}) / "far.h")
    source = pin_tree(tree, Progress())
    write(tmp_path, {"far.h": "after"})

    assert content(source, tmp_path / "out")["far.h"] == "before"


def test_a_lost_snapshot_is_never_replaced_by_an_edited_tree(tmp_path):
    source = pin_tree(write(tmp_path / "tree", FILES), Progress())
    shutil.rmtree(folders.kept())
    write(tmp_path / "tree", saying("two"))

    with pytest.raises(PaddockError, match="changed since submission"):
        fetch_source(source, Progress())


def test_a_submodule_that_was_never_checked_out_is_left_out(tmp_path):
    tree = repository(tmp_path / "tree")
    (tree / "kompute").mkdir()
    git(tree, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},kompute")

    assert content(pin_tree(tree, Progress()), tmp_path / "out") == FILES
