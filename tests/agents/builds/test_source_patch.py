"""The patch between two sources, which are synthetic."""

from agents.builds import snapshots, source_patch
from agents.builds.pinning import pin_git, pin_tree
from agents.protocol.builds import BinSource, BuildRequest, Patch
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, commit, git, repository, saying, write


def snapshot(tree):
    return BuildRequest(source=pin_tree(tree, Progress()))


def between(a, b):
    return source_patch.source_patch(a, b, "box")


def test_the_patch_between_two_snapshots_turns_one_into_the_other(tmp_path):
    old, new = write(tmp_path / "old", FILES), write(tmp_path / "new", FILES | saying("two"))
    write(new, {"src/a new.c": "int x;\n"})
    (new / "main.c").unlink()
    (new / "logo.png").write_bytes(b"\0\1")
    patch = between(snapshot(old), snapshot(new))
    assert [file.path for file in patch.files if file.is_binary] == ["logo.png"]
    assert patch.files_changed == 4 and "logo.png" not in patch.text
    (tmp_path / "patch").write_text(patch.text)
    git(old, "apply", tmp_path / "patch")
    (new / "logo.png").unlink()
    assert snapshots.hash_of_tree(old) == snapshot(new).source.sha256


def test_commits_and_patches_are_compared_by_the_files_that_they_give(tmp_path):
    clone = repository(tmp_path / "clone")
    first = BuildRequest(source=pin_git(str(clone), "master", Progress()))
    commit(clone, saying("two"))
    second = BuildRequest(source=pin_git(str(clone), "master", Progress()))
    text = between(first, second).text
    assert '+const char *word(void) { return "two"; }' in text
    patched = first.model_copy(update={"patches": (Patch(name="two.patch", text=text),)})
    assert between(patched, second).files_changed == 0


def test_a_long_file_is_named_and_crowds_out_no_other(tmp_path):
    tree = write(tmp_path / "tree", FILES)
    before = snapshot(tree)
    write(tree, {"table.h": "1,\n" * source_patch.MOST_PATCH_BYTES} | saying("two"))
    patch = between(before, snapshot(tree))
    assert {file.path: file.in_text for file in patch.files} == {"table.h": False, "word.c": True}
    assert len(patch.text) < 1000


def test_it_says_why_there_is_no_patch(tmp_path):
    here = snapshot(write(tmp_path / "tree", FILES))
    absent = BuildRequest(source=here.source.model_copy(update={"sha256": "0" * 64}))
    assert "snapshot 000000000 is not on box" in between(here, absent).unavailable
    binaries = BuildRequest(source=BinSource(path="/opt/bin", sha256="1" * 64))
    assert "have no source" in between(binaries, here).unavailable
