import pytest

from agents.protocol.builds import BuildRequest, GitSource, Patch
from agents.protocol.config import LlamaBench, Point
from agents.protocol.models import ModelRequest
from benchmarks.synthetic_store import CARDS
from orchestrator.model.lanes import lane_of
from orchestrator.model.plan import PointOrigin
from orchestrator.results.differences import differences
from orchestrator.results.lane_labels import NamedLane, lane_label, unique_lane_labels
from tests.support.samples import config, prepared


def words(*sides):
    return [difference.words for difference in differences(*sides)]


def built(commit="c", url="https://example.org/llama.cpp", **more):
    return BuildRequest(source=GitSource(url=url, commit=commit * 40), **more)


def test_every_part_that_differs_is_named_in_order():
    before = config(flags={"t": "4", "no-mmap": True}, env={"A": "1"})
    after = config(
        build=built("d", cmake={"GGML_NATIVE": "OFF"}, patches=(Patch(name="fix", text="+"),)),
        draft=ModelRequest(path="/models/small.gguf"),
        flags={"threads": "8", "no-mmap": True, "fa": "on"},
        env={"B": ""},
        cards=2,
    )
    assert words(before, after) == [
        "source: https://example.org/llama.cpp at ccccccccc → "
        "https://example.org/llama.cpp at ddddddddd",
        "patches: unset → fix",
        "cmake GGML_NATIVE: unset → OFF",
        "drafter: unset → small",
        "--threads: 4 → 8",
        "--flash-attn: unset → on",
        "env A: 1 → unset",
        'env B: unset → ""',
        "cards: 1 → 2",
    ]


def test_a_mirror_a_moved_file_and_another_spelling_are_no_change():
    before = config(flags={"fa": "on", "lora": "/a.gguf"})
    after = config(
        build=built(url="https://example.org/mirror"),
        model=ModelRequest(path="/moved.gguf"),
        flags={"flash-attn": True, "lora": "/b.gguf"},
    )
    ready = (prepared(file_sha256={"/a.gguf": "1"}), prepared(file_sha256={"/b.gguf": "1"}))
    assert words(before, after, *ready) == []


def test_other_weights_under_one_name_are_told_by_their_hashes():
    ready = prepared("a" * 64), prepared("b" * 64, backend="vulkan")
    assert words(config(), config(), *ready) == [
        "backend: hip → vulkan",
        "model: m (aaaaaaaaa) → m (bbbbbbbbb)",
    ]


def lane(flags=(), weights="a" * 64, **point):
    asked = Point(**{"name": "w", "tokens": 128} | point)
    return lane_of(config(flags=dict(flags)), prepared(weights), asked, CARDS[0], 1)


@pytest.mark.parametrize(
    ("fields", "workload", "expected"),
    [
        (lane({"ctk": "q4_0"}, suite="mixed"), "w", "w, 128 tokens, cache-type-k q4_0"),
        (lane(suite="mixed", depth=4096), "w/depth=4096", "w/depth=4096, 128 tokens"),
        (lane(suite="mixed", depth=4096), "w", "w, 128 tokens, depth 4096"),
        (
            lane(prompt_tokens=512, concurrency=8),
            "w",
            "w, 128 tokens, concurrency 8, 512 prompt tokens",
        ),
        (lane(llama_bench=LlamaBench()), "w", "w, llama-bench tg128"),
        (lane(llama_bench=LlamaBench(), prompt_tokens=512), "w/pp512", "w/pp512, llama-bench"),
    ],
)
def test_a_lane_says_what_is_unusual_about_it_once(fields, workload, expected):
    origin = PointOrigin(workload="w", swept={"depth": "4096"} if "depth" in workload else {})
    assert str(lane_label(NamedLane(fields, "m", workload, origin))) == expected


def test_no_two_lanes_read_the_same():
    lanes = [
        lane(prompts=("one",)),
        lane(prompts=("two",)),
        lane(prompts=("one",), weights="b" * 64),
        *(lane({"chat-template": letter * 99}, suite="mixed") for letter in "xy"),
    ]
    named = unique_lane_labels(
        {one.id: NamedLane(one, "m", "w", PointOrigin(workload="w")) for one in lanes}
    )
    assert len(set(named.values())) == 5
    assert "weights bbbbbb" in named[lanes[2].id].traits
