import shutil

import pytest

from agents.builds.checkouts import check_out, source_is_cached
from agents.builds.pinning import PickRequest, pin_git, read_patch
from agents.protocol.builds import BuildRequest
from agents.system.errors import InputError
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import (
    FILES,
    build,
    commit,
    git,
    repository,
    run,
    saying,
    write,
)


@pytest.fixture
def origin(tmp_path):
    return repository(tmp_path / "origin")


@pytest.fixture
def pull_request(origin):
    """Number 7: two commits on a base that master has since moved on from."""
    base = commit(origin, {"base.txt": "base"})
    git(origin, "switch", "-q", "-c", "feature")
    commits = [commit(origin, saying("two"), "Say two"), commit(origin, {"new.txt": "new"})]
    git(origin, "update-ref", "refs/pull/7/head", commits[-1])
    git(origin, "switch", "-q", "master")
    commit(origin, {"later.txt": "later"})
    return base, commits


def pin(origin, ref=None, **options):
    return pin_git(str(origin), ref, Progress(), **options)


def test_every_kind_of_ref_resolves_to_its_commit(origin):
    names = ["tag", "short", "full", "branch", "head"]
    tag, short, full, branch, head = (commit(origin, saying(name)) for name in names)
    git(origin, "tag", "-a", "-m", "Release", "b100", tag)
    git(origin, "branch", "fork/topic", branch)
    expected = {"b100": tag, full: full, short[:8]: short, "fork/topic": branch, None: head}

    assert {ref: pin(origin, ref).commit for ref in expected} == expected


def test_a_cached_commit_is_pinned_without_contacting_its_server(origin):
    head = pin_git(f"file://{origin}", None, Progress()).commit
    shutil.rmtree(origin)

    assert source_is_cached(pin_git(f"file://{origin}", head, Progress()))


def test_another_host_builds_the_pinned_commit_after_the_branch_moved(origin, monkeypatch):
    source = pin(origin, "master")
    commit(origin, saying("two"))
    monkeypatch.setenv("PADDOCK_CACHE", str(origin.parent / "other-host"))
    assert not source_is_cached(source)

    built = build(source)
    assert (run(built), built.commit) == (["one"], source.commit)


def test_a_shallow_clone_is_a_source_too(origin, tmp_path):
    commit(origin, saying("two"))
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{origin}", "shallow")
    check_out(BuildRequest(source=pin(tmp_path / "shallow")), tmp_path / "out", Progress())

    assert "two" in (tmp_path / "out/word.c").read_text()


@pytest.mark.parametrize("ref", ["nope", "abcdef12", "1" * 40, "--upload-pack=true", "a..b", "a*"])
def test_a_wrong_ref_is_the_users_mistake(origin, ref):
    with pytest.raises(InputError, match=r"has no|is not the name"):
        pin(origin, ref)


def test_a_name_that_is_both_branch_and_tag_is_not_guessed_at(origin):
    git(origin, "tag", "twice")
    git(origin, "branch", "twice", commit(origin, saying("two")))

    with pytest.raises(InputError, match="refs/heads/twice or refs/tags/twice"):
        pin(origin, "twice")


@pytest.mark.parametrize("merge", [None, "--no-ff", "--squash"])
def test_a_pull_requests_sides_are_the_same_open_or_merged(origin, pull_request, merge):
    base, commits = pull_request
    if merge:
        git(origin, "merge", "-q", merge, "feature")
        commit(origin, {"after.txt": "after"})

    assert pin(origin, pr=7).commit == commits[-1]
    assert pin(origin, pr=7, side="base").commit == base


def test_the_base_of_a_request_against_another_branch_is_on_that_branch(origin, pull_request):
    _, (first, head) = pull_request
    merge = git(origin, "commit-tree", "-m", "Trial", "-p", first, "-p", head, f"{head}^{{tree}}")
    git(origin, "update-ref", "refs/pull/7/merge", merge)

    assert pin(origin, pr=7, side="base").commit == first


def test_a_fast_forwarded_request_says_why_it_has_no_base(origin, pull_request):
    git(origin, "switch", "-q", "feature")
    commit(origin, {"after.txt": "after"})

    with pytest.raises(InputError, match="fast-forward"):
        pin(origin, pr=7, side="base")


def test_a_pull_request_is_cherry_picked_onto_a_fork(origin, pull_request, tmp_path):
    git(tmp_path, "clone", "-q", origin, "fork")
    commit(tmp_path / "fork", {"fork.txt": "fork"})
    source = pin(tmp_path / "fork", cherry_pick=[PickRequest(url=str(origin), pr=7)])
    check_out(BuildRequest(source=source), tmp_path / "out", Progress())

    assert [pick.commit for pick in source.cherry_picks] == pull_request[1]
    assert "two" in (tmp_path / "out/word.c").read_text()
    assert {"new.txt", "fork.txt"} <= {path.name for path in (tmp_path / "out").iterdir()}


def test_a_conflict_names_the_commit_and_the_files_at_submission(origin, pull_request):
    picked = pull_request[1][0]
    commit(origin, saying("three"))

    with pytest.raises(InputError, match=rf'{picked[:9]} \("Say two"\).*conflicts in word\.c'):
        pin(origin, cherry_pick=[PickRequest(ref=picked)])


def test_a_patch_applies_even_when_the_cache_lies_in_a_repository(origin, tmp_path):
    source = pin(origin)
    write(tmp_path, {"two.patch": git(write(origin, saying("two")), "diff") + "\n"})
    patch = read_patch(tmp_path / "two.patch")
    git(tmp_path, "init", "-q", "-b", "master")

    assert run(build(source, patches=(patch,))) == ["two"]
    with pytest.raises(InputError, match=r"two\.patch does not apply.*word\.c"):
        build(source, patches=(patch, patch))


def test_a_file_that_is_no_diff_is_no_patch(tmp_path):
    with pytest.raises(InputError, match="holds no diff"):
        read_patch(write(tmp_path, FILES) / "word.c")


def test_a_shallow_clone_built_earlier_does_not_hide_a_merge_base(origin, pull_request, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{origin}", "shallow")
    pin(tmp_path / "shallow")

    assert pin(origin, pr=7, side="base").commit == pull_request[0]


def test_the_oldest_commit_of_a_shallow_clone_is_not_picked_as_a_whole_tree(origin, tmp_path):
    first = git(origin, "rev-parse", "HEAD")
    commit(origin, {"unwanted.txt": "unwanted"})
    commit(origin, {"wanted.txt": "wanted"})
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{origin}", "shallow")

    with pytest.raises(InputError, match="no parent"):
        pin(origin, first, cherry_pick=[PickRequest(url=str(tmp_path / "shallow"), ref="master")])
