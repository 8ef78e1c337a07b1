import pytest

from agents.protocol.builds import source_identity
from agents.protocol.config import LlamaBench, Point, Problem
from agents.protocol.devices import Device
from agents.protocol.models import ModelRequest
from orchestrator.model.lanes import fingerprint_of, lane_of, question_of
from tests.support.samples import config, prepared

POINT = Point(name="mixed", suite="mixed", tokens=256)
MI50 = Device(id="a", host="h", model="MI50", backend="hip", arch="gfx906", vram_bytes=34342961152)


def lane(point=None, device=None, parts=None, version=1, **changes):
    point = POINT.model_copy(update=point or {})
    device = MI50.model_copy(update=device or {})
    return lane_of(config(**changes), parts or prepared(), point, device, version).id


def fingerprint(parts=None, **changes):
    own = config(**changes)
    return fingerprint_of(own, parts or prepared(), source_identity(own.build))


def test_the_hashes_that_stored_records_are_found_by_never_change():
    assert (lane(), fingerprint(flags={"t": "4"})) == ("cd14d153ab1d0f58", "ecd731094c20eea5")


@pytest.mark.parametrize(
    "changes",
    [
        {"point": {"name": "renamed"}},
        {"device": {"id": "b", "host": "other", "driver": "9", "vram_bytes": 32 * 2**30 - 2**27}},
        {"parts": prepared(backend="vulkan")},
        {"flags": {"threads": "2", "fa": "on", "spec-draft-n-max": "3", "ctkd": "q4_0"}},
        {"flags": {"ctk": "f16"}},
        {"flags": {"top-k": "5"}},
        {"flags": {"repeat-penalty": "1.0", "presence-penalty": "0.00", "jinja": True}},
        {"env": {"GGML_SYCL_ENABLE_VMM": "0"}},
        {"draft": ModelRequest(path="/d.gguf")},
    ],
)
def test_ways_of_serving_the_same_answer_share_a_lane(changes):
    assert lane(**changes) == lane()


@pytest.mark.parametrize(
    "changes",
    [
        {"device": {"model": "L4"}},
        {"device": {"vram_bytes": 16 * 2**30}},
        {"cards": 2},
        {"parts": prepared(weights="b" * 64)},
        {"version": 2},
        {"point": {"tokens": 128}},
        {"point": {"depth": 4096}},
        {"point": {"temperature": 0.7}},
        {"point": {"thinking": False}},
        {"point": {"concurrency": 2}},
        {"point": {"metric": "wall_tps"}},
        {"point": {"request": {"top_k": 1}}},
        {"point": {"suite": None, "prompts": ("Hello",)}},
        {"flags": {"ctk": "q4_0"}},
        {"flags": {"override-kv": "llama.expert_used_count=int:2"}},
        {"flags": {"repeat-penalty": "1.3"}},
        {"flags": {"rope-freq-scale": "0.25"}},
        {"flags": {"no-jinja": True}},
        {"flags": {"ser": "6,1"}},
        {"flags": {"smart-expert-reduction": "6,1"}},
        {"flags": {"ctk-last": "q4_0,8"}},
    ],
)
def test_another_question_or_less_quality_is_another_lane(changes):
    assert lane(**changes) != lane()


def problems(count, **fields):
    rows = tuple(Problem(id=str(at), prompt=f"Question {at}", **fields) for at in range(count))
    return {"suite": None, "problems": rows}


def test_each_kind_of_study_has_lanes_of_its_own():
    text, bench = (
        {"suite": None, "prompt_tokens": 512},
        {"suite": None, "llama_bench": LlamaBench()},
    )
    points = [
        *(text | more for more in ({}, {"prompt_tokens": 588}, {"depth": 4096}, {"per_round": 5})),
        *(bench | more for more in ({}, {"depth": 4096}, {"prompt_tokens": 512})),
        *(problems(20) | more for more in ({}, {"per_round": 4}, {"concurrency": 2})),
        problems(21),
    ]
    assert len({lane(point) for point in points}) == len(points)
    assert len({question_of(POINT.model_copy(update=point)) for point in points}) == len(points)
    assert lane(bench, flags={"ctk": "q4_0"}) != lane(bench)


def test_a_datasets_lane_is_its_prompts_and_not_its_name_or_its_scoring():
    scored = problems(2, scorer="number", answer="1") | {"dataset": "mine", "score_tokens": 999}
    typed = {"suite": None, "prompts": ("Question 0", "Question 1")}
    assert lane(scored) == lane(problems(2) | {"per_round": 50}) == lane(typed)


def test_a_sampler_flag_makes_a_lane_only_where_it_changes_the_text():
    warm = {"temperature": 0.7}
    assert lane(point=warm, flags={"top-k": "1"}) != lane(point=warm)
    assert lane(point=warm, flags={"top-k": "40"}) == lane(point=warm)


def test_an_adapter_is_known_by_its_content_and_not_its_path():
    def with_adapter(path, sha256):
        return lane(flags={"lora": (path,)}, parts=prepared(file_sha256={path: sha256}))

    assert with_adapter("/a.gguf", "1") == with_adapter("/moved.gguf", "1") != lane()
    assert with_adapter("/a.gguf", "1") != with_adapter("/a.gguf", "2")


def test_a_fingerprint_ignores_spelling_order_and_paths():
    typed = fingerprint(flags={"ngl": "99", "fa": "on"})
    moved = ModelRequest(path="/moved.gguf")
    assert typed == fingerprint(flags={"flash-attn": True, "n-gpu-layers": "99"}, model=moved)


@pytest.mark.parametrize(
    "changes",
    [
        {"flags": {"t": "1"}},
        {"env": {"A": "1"}},
        {"parts": prepared(backend="vulkan")},
        {"parts": prepared(draft=prepared("d" * 64).model)},
        {"build": config().build.model_copy(update={"cmake": {"GGML_NATIVE": "OFF"}})},
    ],
)
def test_a_fingerprint_changes_with_anything_that_could_change_the_speed(changes):
    assert fingerprint(**changes) != fingerprint()
