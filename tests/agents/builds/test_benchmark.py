import re
import shutil

import pytest

from agents.system import folders
from benchmarks.builds import main
from tests.agents.builds.tiny_project import FILES, write


@pytest.mark.provided
def test_the_benchmark_runs_and_leaves_the_tree_and_the_cache_alone(tmp_path, capsys):
    if not shutil.which("ccache"):
        pytest.skip("ccache is not installed")
    tree = write(tmp_path / "tree", FILES)

    main([str(tree), "--file", "word.c", "--repeats", "1"])

    assert len(re.findall(r"\d\.\d\d s", capsys.readouterr().out)) == 3
    assert (tree / "word.c").read_text() == FILES["word.c"]
    assert not folders.cache().exists()
