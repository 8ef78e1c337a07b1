"""The commits between two, from real git repositories."""

import pytest

from agents.builds import history
from agents.builds.history import commits_between
from agents.system.errors import InputError
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import commit, git, repository, saying


@pytest.fixture
def origin(tmp_path):
    """Begin, Second, a merge of the branch `side`, and a last commit with an odd title."""
    folder = repository(tmp_path / "origin")
    git(folder, "switch", "-q", "-c", "side")
    commit(folder, {"side.txt": "side"}, "On the side")
    git(folder, "switch", "-q", "master")
    commit(folder, saying("two"), "Second")
    git(folder, "merge", "-q", "side", "-m", "Merge side")
    commit(folder, saying("three"), "Caf\u00e9 \x1b[2J\u2028end")
    return folder


def between(origin, good, bad, url=None):
    ends = git(origin, "rev-parse", good, bad).split()
    return commits_between(url or str(origin), *ends, Progress())


def test_a_merged_branch_counts_as_one_commit_and_titles_are_plain_text(origin):
    line = between(origin, "master~3", "master")
    assert [c.title for c in line] == ["Begin", "Second", "Merge side", "Caf\u00e9  [2J end"]
    assert [c.id for c in line] == [git(origin, "rev-parse", f"master~{n}") for n in (3, 2, 1, 0)]
    assert between(origin, "master~2", "master~1") == line[1:3]


def test_ends_that_make_no_line_are_refused_with_the_way_out(origin, monkeypatch):
    first, second = (git(origin, "rev-parse", f"master~{n}")[:9] for n in (3, 2))
    monkeypatch.setattr(history, "MOST_COMMITS", 3)
    for good, bad, words in (
        ("master", "master", "Both ends are commit"),
        ("master", "master~2", "is newer than the bad one.*Swap them"),
        ("side", "master~2", f"They part at {first}"),
        ("side", "master", f"They part at {first}"),
        ("master~3", "master", f"There are 4 commits.*Try {second}"),
    ):
        with pytest.raises(InputError, match=words):
            between(origin, good, bad)


def test_history_that_a_shallow_clone_left_out_is_fetched(origin, tmp_path):
    clone, url = tmp_path / "clone", f"file://{origin}"
    git(origin, "branch", "old", "master~3")
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", url, clone)
    with pytest.raises(InputError, match="git fetch --unshallow"):
        between(origin, "old", "master", str(clone))

    git(clone, "fetch", "-q", "--unshallow")
    assert len(between(origin, "old", "master", str(clone))) == 4
