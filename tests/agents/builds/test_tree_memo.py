import os
import time

import pytest

from agents.builds import snapshots
from agents.system.progress import Progress
from tests.agents.builds.tiny_project import FILES, saying, write


def edit_behind_the_same_size_and_date(tree):
    before = (tree / "word.c").stat()
    write(tree, saying("two"))
    os.utime(tree / "word.c", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "change",
    [
        edit_behind_the_same_size_and_date,
        lambda tree: (tree / "word.c").chmod(0o755),
        lambda tree: (tree / "word.c").unlink(),
        lambda tree: write(tree, {"new.c": ""}),
        lambda tree: write(tree.parent, {"outside.h": "two"}),
    ],
)
def test_an_unchanged_tree_is_not_read_again_and_any_change_is_seen(tmp_path, change):
    tree = write(tmp_path / "tree", FILES)
    (tree / "linked.h").symlink_to(write(tmp_path, {"outside.h": "one"}) / "outside.h")
    time.sleep(0.03)
    first, copied = snapshots.take(tree, Progress()), []

    assert snapshots.take(tree, Progress(copied.append)) == first
    assert copied == []
    change(tree)
    assert snapshots.take(tree, Progress()) != first
