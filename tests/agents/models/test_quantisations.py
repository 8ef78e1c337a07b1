"""OWNER/REPO:QUANT, llama.cpp's own cache, and the hub's rate limit. The hub is a stand-in."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from agents.models.fetch import ensure_model, is_cached
from agents.models.hub_choice import companion_among, model_among
from agents.models.naming import model_named
from agents.protocol.models import ModelRequest
from agents.system.errors import InputError, PaddockError
from agents.system.progress import Progress
from tests.agents.models.stand_in_hub import FIRST_COMMIT, REPOSITORY, SECOND_COMMIT
from tests.support.llama_cache import put_in_llama_cache
from tests.support.tiny_models import write_tiny_model

LISTED = [
    *("README.md", "imatrix-Q4_K_M.gguf", "mmproj-F16.gguf", "mtp-T-Q8_0.gguf", "mtp-T-Q4_0.gguf"),
    *("T-BF16.gguf", "T-F16.gguf", "T-UD-Q4_K_M.gguf", "T-Q4_K_M.gguf", "T.q8_0.gguf"),
    *("Q6_K/T-Q6_K-00002-of-00002.gguf", "Q6_K/T-Q6_K-00001-of-00002.gguf", "other/mtp-F16.gguf"),
]


@pytest.mark.parametrize(
    ("quant", "file"),
    [
        ("Q4_K_M", "T-Q4_K_M.gguf"),
        ("UD-Q4_K_M", "T-UD-Q4_K_M.gguf"),
        ("F16", "T-F16.gguf"),
        ("Q8_0", "T.q8_0.gguf"),
        ("q6_k", "Q6_K/T-Q6_K-00001-of-00002.gguf"),
        ("latest", "T-Q4_K_M.gguf"),
        ("Q4_K", None),
        ("Q4_0", None),
    ],
)
def test_a_quantisation_means_the_file_that_llama_cpp_picks(quant, file):
    assert model_among(LISTED, quant) == file


def test_without_a_quantisation_q8_0_comes_second_and_any_model_third():
    assert model_among(["a-F16.gguf", "b-Q8_0.gguf"], "latest") == "b-Q8_0.gguf"
    assert model_among(["mmproj.gguf", "z.gguf"], "latest") == "z.gguf"


def test_a_drafter_is_the_one_nearest_in_bits_that_is_in_no_other_folder():
    assert companion_among(LISTED, "T-Q4_K_M.gguf", "mtp-", "Q4_K_M") == "mtp-T-Q4_0.gguf"
    assert companion_among(LISTED, "T-F16.gguf", "mtp-", "latest") == "mtp-T-Q8_0.gguf"


@pytest.fixture
def hub(hub, tiny, tmp_path):
    other = write_tiny_model(tmp_path / "other.gguf", seed=1)
    hub.files.update({"T-Q4_K_M.gguf": tiny.read_bytes(), "T-UD-Q4_K_M.gguf": other.read_bytes()})
    return hub


def ensure(quant="Q4_K_M", progress=None, **more):
    return ensure_model(ModelRequest(hf=f"{REPOSITORY}:{quant}", **more), progress or Progress())


def test_it_is_fetched_once_and_keeps_its_meaning_when_the_branch_moves(hub, tiny):
    model = ensure()
    assert model.sha256 == hashlib.sha256(tiny.read_bytes()).hexdigest()
    assert (model.label, model.revision) == ("T-Q4_K_M", FIRST_COMMIT)
    assert ensure("UD-Q4_K_M").sha256 != model.sha256
    hub.commits[SECOND_COMMIT], hub.main = {"A-Q4_K_M.gguf": b"other"}, SECOND_COMMIT
    hub.requests.clear()
    assert ensure() == ensure(revision=FIRST_COMMIT, sha256=model.sha256) == model
    assert not hub.requests
    Path(model.path).unlink()
    assert ensure() == model


def test_a_quantisation_that_is_not_there_lists_those_that_are(hub):
    with pytest.raises(InputError, match=r"no model for :Q9 .* T-Q4_K_M.gguf, T-UD-Q4_K_M.gguf"):
        ensure("Q9")


@pytest.mark.parametrize("is_reachable", [True, False])
@pytest.mark.parametrize("named", [f"{REPOSITORY}:Q4_K_M", f"hf:{REPOSITORY}/T-Q4_K_M.gguf"])
def test_llama_cpps_own_copy_is_used(hub, tiny, is_reachable, named):
    request = model_named(named)
    assert not is_cached(request)
    copy = put_in_llama_cache(REPOSITORY, "T-Q4_K_M.gguf", tiny.read_bytes())
    hub.refusals = [] if is_reachable else [503] * 9
    assert is_cached(request)
    model = ensure_model(request, Progress())
    assert (model.path, model.revision, hub.downloads) == (str(copy), FIRST_COMMIT, [])


def test_the_copy_of_an_older_llama_cpp_is_used(hub, tiny):
    copy = Path(os.environ["LLAMA_CACHE"], "synthetic_Tiny_T-Q4_K_M.gguf")
    copy.parent.mkdir()
    copy.write_bytes(tiny.read_bytes())
    assert (ensure().path, hub.downloads) == (str(copy), [])


def test_a_second_best_match_in_llama_cpps_cache_is_passed_over(hub):
    put_in_llama_cache(REPOSITORY, "T-UD-Q4_K_M.gguf", hub.files["T-UD-Q4_K_M.gguf"])
    assert ensure().label == "T-Q4_K_M"


def test_a_damaged_copy_of_llama_cpps_is_neither_used_nor_removed(hub, tiny):
    copy = put_in_llama_cache(REPOSITORY, "T-Q4_K_M.gguf", tiny.read_bytes())
    copy.write_bytes(tiny.read_bytes()[:-1] + b"!")
    hub.refusals = [503]
    with pytest.raises(PaddockError, match="damaged"):
        ensure()
    assert ensure().path != str(copy)
    assert copy.exists()


def test_inspect_and_compare_take_a_quantisation(hub, command):
    named = f"{REPOSITORY}:Q4_K_M"
    report = json.loads(command("inspect", named, "--draft", f"{REPOSITORY}:UD-Q4_K_M", "--json"))
    assert Path(report["path"]).name == "T-Q4_K_M.gguf"
    assert Path(report["draft"]["path"]).name == "T-UD-Q4_K_M.gguf"
    assert f'hf: "{named}"' in command("compare", "a", "b", "--model", named, "--print-spec")


class Unhurried(Progress):
    def __init__(self):
        super().__init__()
        self.waits = []

    def sleep(self, seconds):
        self.waits.append(seconds)


@pytest.mark.parametrize("headers", [{"RateLimit": '"api";r=0;t=77'}, {"Retry-After": "77"}])
@pytest.mark.parametrize("asked", ["listing", "metadata", "content"])
def test_a_rate_limit_is_waited_out(hub, headers, asked):
    hub.refusal_headers = headers
    hub.refusals = [None] * ["listing", "metadata", "content"].index(asked) + [429]
    progress = Unhurried()
    assert ensure(progress=progress).label == "T-Q4_K_M"
    assert [wait for wait in progress.waits if wait > 1] == [77]


def test_a_rate_limit_of_hours_is_an_error_that_says_how_long(hub):
    hub.refusals, hub.refusal_headers = [429], {"RateLimit": '"api";r=0;t=7200'}
    with pytest.raises(PaddockError, match="for 120 minutes"):
        ensure()
