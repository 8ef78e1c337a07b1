"""Carrying changes onto newer source, in real git repositories of a synthetic project."""

import shutil

import pytest

from agents.builds.carrying import carry
from agents.builds.checkouts import check_out
from agents.builds.pinning import PickRequest, pin_archive, pin_git, pin_tree
from agents.protocol.builds import BuildRequest, Patch
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import commit, git, repository, write

QUIET = Progress()
LINES = "".join(f"line {number}\n" for number in range(9))


@pytest.fixture
def origin(tmp_path):
    folder = repository(tmp_path / "origin")
    commit(folder, dict.fromkeys("abc", LINES))
    return folder


def edited(*numbers):
    return "".join(f"{'LINE' if n in numbers else 'line'} {n}\n" for n in range(9))


def patch(origin, name, text):
    made = git(write(origin, {name: text}), "diff") + "\n"
    git(origin, "checkout", "-q", ".")
    return Patch(name=name, text=made)


def onto_master(origin, old):
    carried, build = carry(old, pin_git(str(origin), "master", QUIET), QUIET)
    files = None
    if build:
        check_out(build, folder := origin.with_name("built"), QUIET)
        files = [(folder / name).read_text() for name in "abc"]
    return carried, build, files


def states(carried):
    return [change.state for change in carried.changes]


def test_patches_are_kept_as_written_merged_with_their_neighbours_or_dropped(origin):
    patches = [patch(origin, name, edited(4)) for name in "abc"]
    old = BuildRequest(source=pin_git(str(origin), "master", QUIET), patches=patches)
    commit(origin, {"b": edited(2), "c": edited(4)})

    carried, build, files = onto_master(origin, old)

    assert states(carried) == ["applies", "applies", "contained"]
    assert files == [edited(4), edited(2, 4), edited(4)]
    assert build.patches[0] == patches[0] and len(build.patches) == 2


def test_a_conflict_gives_no_build_although_the_patch_would_fit_a_copy_of_its_lines(origin):
    shutil.make_archive(str(origin.with_name("release")), "tar", origin)
    patches = [patch(origin, name, edited(4)) for name in "ab"]
    source = pin_archive(str(origin.with_name("release.tar")), None)
    commit(origin, {"a": "x\n" + LINES.replace("line 4", "other") + LINES[:-7].partition("\n")[2]})
    git(origin, "apply", "--check", write(origin.parent, {"p": patches[0].text}) / "p")

    carried, build, _ = onto_master(origin, BuildRequest(source=source, patches=patches))

    assert (states(carried), carried.changes[0].files) == (["conflicts", "applies"], ("a",))
    assert build is None and not carried.shares_history


def test_a_pick_that_was_merged_and_then_reworked_is_contained(origin):
    git(origin, "tag", "old")
    merged = commit(origin, {"a": edited(4)})
    commit(origin, {"a": "reworked\n"})
    git(origin, "switch", "-q", "-c", "side", "old")
    picks = [PickRequest(ref=merged), PickRequest(ref=(own := commit(origin, {"b": edited(4)})))]
    old = BuildRequest(source=pin_git(str(origin), "old", QUIET, cherry_pick=picks))

    carried, build, files = onto_master(origin, old)

    assert (states(carried), files) == (["contained", "applies"], ["reworked\n", edited(4), LINES])
    assert [pick.commit for pick in build.source.cherry_picks] == [own]


def test_a_clones_own_commits_and_uncommitted_edits_come_along(origin):
    git(origin.parent, "clone", "-q", origin, clone := origin.with_name("clone"))
    commit(clone, {"a": edited(4)})
    old = BuildRequest(source=pin_tree(write(clone, {"b": edited(4)}), QUIET))
    assert onto_master(origin, old)[0].obstacle == "Its source already has that commit."
    commit(origin, {"c": edited(1)})

    assert onto_master(origin, old)[2] == [edited(4), edited(4), edited(1)]


def test_a_folder_without_history_is_not_measured_without_its_edits(origin, tmp_path):
    mine = shutil.copytree(origin, tmp_path / "mine", ignore=shutil.ignore_patterns(".git"))
    old = BuildRequest(source=pin_tree(write(mine, {"a": edited(1)}), QUIET))
    carried, build = carry(old, pin_git(str(origin), "master", QUIET), QUIET)
    assert build is None and "its own edits are unknown" in carried.obstacle
