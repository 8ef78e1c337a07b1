import hashlib
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agents.models.fetch import ensure_model, is_cached
from agents.models.hub import Repository
from agents.protocol.models import ModelRequest
from agents.system.errors import InputError, Interrupted, PaddockError
from agents.system.progress import Progress
from tests.agents.models.stand_in_hub import FIRST_COMMIT, REPOSITORY, SECOND_COMMIT
from tests.support.tiny_models import write_tiny_model

ON_HUB = ModelRequest(hf=REPOSITORY, file="tiny.gguf")


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def ensure(request=ON_HUB, search=(), **changes):
    return ensure_model(request.model_copy(update=changes), Progress(), search=search)


@pytest.fixture
def hub(hub, tiny):
    hub.files["tiny.gguf"] = tiny.read_bytes()
    return hub


@pytest.fixture
def other(tmp_path):
    """Another model of the same name and size."""
    return write_tiny_model(tmp_path / "other" / "tiny.gguf", seed=1)


def move_main(hub, model):
    hub.commits[SECOND_COMMIT], hub.main = {"tiny.gguf": model.read_bytes()}, SECOND_COMMIT


def test_a_local_model_is_identified_by_its_content(tiny):
    model = ensure(ModelRequest(path=str(tiny)))
    assert (model.sha256, model.size_bytes) == (sha256(tiny), tiny.stat().st_size)
    assert (model.label, model.architecture, model.quantisation) == ("tiny", "llama", "F32")


def test_a_local_model_with_another_hash_is_refused(tiny, other):
    with pytest.raises(InputError, match=f"has sha256 {sha256(tiny)}"):
        ensure(ModelRequest(path=str(tiny), sha256=sha256(other)))


def test_any_shard_stands_for_the_whole_model(shards):
    documented = "sha256sum tiny-*.gguf | cut -d' ' -f1 | sha256sum"
    expected = subprocess.check_output(documented, shell=True, cwd=shards[0].parent, text=True)
    model = ensure(ModelRequest(path=str(shards[2])))
    assert (model.path, model.label, model.sha256) == (str(shards[0]), "tiny", expected[:64])
    assert model.size_bytes == sum(shard.stat().st_size for shard in shards)


def test_a_missing_shard_is_named(shards):
    request = ModelRequest(path=str(shards[0]))
    assert is_cached(request)
    shards[1].unlink()
    assert not is_cached(request)
    with pytest.raises(InputError, match=r"lacks tiny-00002-of-00003\.gguf"):
        ensure(request)


def test_a_hub_file_is_downloaded_and_then_needs_no_network(hub, tiny):
    assert not is_cached(ON_HUB)
    assert hub.requests == []
    model = ensure()
    assert (sha256(model.path), model.sha256) == (sha256(tiny), sha256(tiny))
    assert model.revision == FIRST_COMMIT
    hub.requests.clear()
    assert is_cached(ON_HUB)
    assert ensure() == ensure(revision=FIRST_COMMIT) == ensure(sha256=sha256(tiny)) == model
    assert hub.requests == []


def test_a_warm_call_in_a_new_process_opens_no_socket_and_imports_nothing_heavy(hub):
    ensure()
    program = f"""
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event))
from agents.models.fetch import ModelRequest, Progress, ensure_model
ensure_model(ModelRequest(hf="{REPOSITORY}", file="tiny.gguf"), Progress())
print(sorted({{"huggingface_hub", "httpx", "numpy", "gguf"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_only_the_named_file_is_asked_for_and_the_token_stays_on_the_hub(hub):
    ensure()
    assert [(each.method, each.path, "Authorization" in each.headers) for each in hub.requests] == [
        ("HEAD", f"/{REPOSITORY}/resolve/main/tiny.gguf", True),
        ("GET", f"/{REPOSITORY}/resolve/{FIRST_COMMIT}/tiny.gguf", True),
        ("GET", f"/storage/{FIRST_COMMIT}/tiny.gguf", False),
    ]


def test_a_renamed_repository_is_followed(hub, tiny):
    assert ensure(hf="synthetic/Renamed").sha256 == sha256(tiny)


def test_a_mirror_may_send_the_question_on_to_another_which_gets_no_token(hub, tiny):
    assert ensure(hf="synthetic/Elsewhere").sha256 == sha256(tiny)
    assert {r.path.split("/")[2] for r in hub.requests if "Authorization" in r.headers} == {
        "Elsewhere"
    }


def test_a_split_model_in_a_subfolder_is_downloaded_whole(hub, shards):
    hub.files.update({f"F32/{shard.name}": shard.read_bytes() for shard in shards})
    model = ensure(file=f"F32/{shards[1].name}")
    assert model.sha256 == ensure(ModelRequest(path=str(shards[0]))).sha256
    assert Path(model.path).name == shards[0].name


def test_a_shard_missing_from_the_hub_is_named_before_any_download(hub, shards):
    hub.files.update({shard.name: shard.read_bytes() for shard in shards[:2]})
    with pytest.raises(InputError, match=f'no file "{shards[2].name}"'):
        ensure(file=shards[0].name)
    assert hub.downloads == []


def test_an_interrupted_download_is_resumed(hub, tiny):
    progress = Progress(lambda activity: activity.done and progress.stop())
    with pytest.raises(Interrupted):
        ensure_model(ON_HUB, progress)
    assert not is_cached(ON_HUB)
    assert ensure().sha256 == sha256(tiny)
    assert hub.downloads[1].headers["Range"] != "bytes=0-"


def test_a_corrupt_download_is_never_used(hub):
    hub.corrupts = True
    with pytest.raises(PaddockError, match="was expected"):
        ensure()
    assert not is_cached(ON_HUB)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"GGUF")])
def test_a_damaged_cache_is_refilled_from_the_same_commit(hub, tiny, other, damage):
    damage(Path(ensure().path))
    move_main(hub, other)
    assert sha256(ensure().path) == sha256(tiny)


def test_asking_for_newer_content_leaves_other_specs_their_model(hub, tiny, other):
    ensure()
    move_main(hub, other)
    assert ensure(sha256=sha256(other)).revision == SECOND_COMMIT
    assert ensure().sha256 == sha256(tiny)


def test_a_hash_that_the_hub_contradicts_is_refused_before_the_download(hub, other):
    with pytest.raises(InputError, match=f"{sha256(other)} was asked for"):
        ensure(sha256=sha256(other))
    assert hub.downloads == []


def test_a_copy_in_a_model_folder_saves_the_download(hub, tiny, other):
    copy = other.parent / "z" / "tiny.gguf"
    copy.parent.mkdir()
    shutil.copy(tiny, copy)
    assert ensure(search=[other.parent / "absent", other.parent]).path == str(copy)
    assert hub.downloads == []


def test_a_copy_with_the_requested_hash_needs_no_hub(hub, other):
    assert ensure(search=[other.parent], sha256=sha256(other)).path == str(other)
    assert hub.requests == []


def test_offline_a_quantisation_is_found_by_its_hash(hub, tiny, other, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    shutil.copy(tiny, other.with_name("a-Q4_K_M.gguf"))
    copy = other.rename(other.with_name("b-Q4_K_M.gguf"))
    request = ModelRequest(hf=f"{REPOSITORY}:Q4_K_M", sha256=sha256(copy))
    assert ensure(request, search=[copy.parent]).path == str(copy)


def test_a_dataset_is_not_listed_as_the_model_of_its_name(hub):
    with pytest.raises(InputError, match="refused access"):
        Repository(REPOSITORY, "main", Progress(), kind="dataset").file_names()
    assert [each.path for each in hub.requests] == [f"/api/datasets/{REPOSITORY}/revision/main"]


def test_a_users_copy_that_changes_is_left_alone_and_no_longer_used(hub, tiny, other, tmp_path):
    expected = sha256(tiny)
    assert ensure(search=[tmp_path]).path == str(tiny)
    shutil.copy(other, tiny)
    assert sha256(ensure(search=[tmp_path]).path) == expected
    assert sha256(tiny) == sha256(other)


def test_two_callers_download_once(hub):
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(lambda _: ensure(), range(2)))) == 1
    assert len(hub.downloads) == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"file": "tiny-Q4.gguf"}, r'no file "tiny-Q4\.gguf".*Its GGUF files: tiny\.gguf\.'),
        ({"revision": "v9"}, 'no revision "v9"'),
        ({"hf": "synthetic/Private"}, r"refused access.*HF_TOKEN"),
    ],
)
def test_what_the_hub_lacks_is_explained(hub, changes, message):
    with pytest.raises(InputError, match=message):
        ensure(**changes)


@pytest.mark.parametrize(
    "changes",
    [{"file": name} for name in ("../a.gguf", "a/../../b.gguf", "/a.gguf", "a\0.gguf", "a.bin")]
    + [{"hf": name} for name in ("..", "../a", "a/b/c", "/a")],
)
def test_names_that_could_leave_the_cache_are_refused_unasked(hub, changes):
    with pytest.raises(InputError):
        ensure(**changes)
    assert hub.requests == []


def test_a_commit_that_is_no_commit_never_becomes_a_folder(hub):
    hub.commits["../../escaped"], hub.main = hub.files, "../../escaped"
    with pytest.raises(PaddockError, match="no commit and checksum"):
        ensure()


def test_a_hub_that_fails_once_is_asked_again(hub, tiny):
    hub.refusals = [503]
    assert ensure().sha256 == sha256(tiny)


def test_a_malformed_token_is_not_quoted(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_synthetic\x0bsecret")
    with pytest.raises(InputError, match="HF_TOKEN") as refusal:
        ensure()
    assert "secret" not in str(refusal.value)
