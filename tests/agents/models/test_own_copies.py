import hashlib
import shutil

import pytest

from agents.models.fetch import ensure_model, is_cached
from agents.protocol.models import ModelRequest
from agents.system import folders
from agents.system.errors import InputError
from agents.system.progress import Progress
from tests.agents.models.stand_in_hub import REPOSITORY
from tests.support.tiny_models import write_tiny_model

ELSEWHERE = "/laptop/models/tiny.gguf"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def found(search, path=ELSEWHERE, sha256=None):
    request = ModelRequest(path=str(path), sha256=sha256)
    return ensure_model(request, Progress(), search=search).path


@pytest.fixture
def shelf(tmp_path):
    """Two different models of one name."""
    return [write_tiny_model(tmp_path / f"shelf/{n}/deep/tiny.gguf", seed=n) for n in (0, 1)]


def test_an_absent_path_is_found_by_name_in_a_model_folder(tiny, tmp_path):
    assert found([tmp_path / "absent", tmp_path]) == str(tiny)
    assert is_cached(ModelRequest(path=ELSEWHERE), [tmp_path])
    assert not is_cached(ModelRequest(path=ELSEWHERE))


def test_the_named_path_comes_first(shelf, tmp_path):
    assert found([tmp_path], shelf[1]) == str(shelf[1])


def test_the_hash_chooses_among_files_of_one_name_the_named_path_included(shelf, tmp_path):
    assert found([tmp_path], sha256=sha256(shelf[1]).upper()) == str(shelf[1])
    assert found([tmp_path], shelf[0], sha256(shelf[1])) == str(shelf[1])


def test_without_a_hash_different_files_are_not_guessed_between(shelf, tmp_path):
    with pytest.raises(InputError, match=f"{sha256(shelf[0])}.*{sha256(shelf[1])}.*`sha256`"):
        found([tmp_path])
    shutil.copy(shelf[0], shelf[1])
    assert found([tmp_path]) == str(shelf[0])


def test_a_copy_with_another_hash_is_refused_even_if_it_was_right_before(shelf):
    search, wanted = [shelf[0].parent], sha256(shelf[0])
    assert found(search, sha256=wanted) == str(shelf[0])
    shutil.copy(shelf[1], shelf[0])
    with pytest.raises(InputError, match=f"another model.*{sha256(shelf[1])}, not {wanted}"):
        found(search, sha256=wanted)


def test_a_split_model_is_found_where_all_its_shards_are(shards, tmp_path):
    shutil.copytree(shards[0].parent, tmp_path / "part", ignore=lambda *_: [shards[2].name])
    assert found([tmp_path], f"/laptop/{shards[1].name}") == str(shards[0])


@pytest.mark.parametrize("home", ["/home/someone", "/Users/someone", "/nfs/home/someone", "/root"])
def test_the_submitters_home_stands_for_this_hosts(shelf, tmp_path, monkeypatch, home):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert found([tmp_path], f"{home}/shelf/1/deep/tiny.gguf") == str(shelf[1])


def test_a_model_that_is_nowhere_says_where_it_was_looked_for(tmp_path):
    with pytest.raises(InputError, match=f"{ELSEWHERE}.*looked in {tmp_path}.*model_folders"):
        found([tmp_path])


def test_an_experiment_on_a_hub_model_leaves_the_token_nowhere(hub, lab, tiny, capfd):
    hub.files["tiny.gguf"] = tiny.read_bytes()
    report = lab.run(f"""
        rounds: 2
        models:
          target: {{hf: {REPOSITORY}, file: tiny.gguf}}
          private: {{hf: synthetic/Private, file: tiny.gguf}}
        configs: {{open: {{}}, refused: {{model: private}}}}
    """)
    assert "HF_TOKEN" in report.model_dump_json()
    assert "hf_synthetic_secret" in hub.requests[0].headers["Authorization"]
    kept = [*folders.home().rglob("*"), *folders.cache().rglob("*")]
    written = b"".join(path.read_bytes() for path in kept if path.is_file())
    said = report.model_dump_json() + "".join(capfd.readouterr())
    assert b"hf_synthetic_secret" not in written + said.encode()
