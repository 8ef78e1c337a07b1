"""The search's strategy and its ending, on a simulated card."""

import math
import random
from itertools import product

import pytest

from agents.protocol.config import SearchFacts
from agents.protocol.flags import settings_of
from benchmarks.simulated_search import DEVICE, GOAL, START, plan_of, search
from orchestrator.decide.evidence import Attempt, Measurement
from orchestrator.decide.strategies.search_space import SearchSpace
from orchestrator.model.plan import Knob, Layer

THREADS = Knob(key="threads", values={n: Layer(flags={"threads": n}) for n in "1248"})
HINTS = dict.fromkeys(
    ["threads", "threads-batch", "ubatch-size", "n-cpu-moe", "n-gpu-layers", "parallel", "poll"],
    "N",
) | {
    "flash-attn": "[on|off|auto]",
    "spec-type": "none,draft-simple,draft-mtp",
    "spec-draft-n-max": "N",
    "spec-draft-p-min": "P",
    "split-mode": "{none,layer,row}",
    "cache-type-k": "TYPE",
    "cache-type-v": "TYPE",
}
ON_A_CARD = SearchFacts(
    hints=HINTS,
    cores=8,
    threads=16,
    cards=1,
    has_experts=False,
    has_mtp_head=False,
    uses_the_host=False,
)
LONG = GOAL.model_copy(update={"prompt_tokens": 4096})


def card(speeds, seed=0, fails=lambda threads, lanes: False):
    dice = random.Random(seed)

    def measure(config, number, lanes):
        threads = config.flags["threads"]
        if fails(threads, lanes):
            return Attempt("", "", "failed", "out of memory", out_of_memory=True)
        speed = speeds[threads] * math.exp(dice.gauss(0, 0.004))
        return Attempt(
            "", "", "ok", measurements=tuple(Measurement(x, speed, speed) for x in lanes)
        )

    return measure


def from_threads(count):
    return plan_of(Layer(flags={"threads": count}), [THREADS])


def phases(ending):
    return list(dict.fromkeys(round_.phase for round_ in ending.evidence.rounds))


def test_a_gain_is_screened_raced_confirmed_and_only_then_fills_its_context():
    ending = search(from_threads("1"), card({"1": 10, "2": 18, "4": 30, "8": 24}))

    assert ending.answer.config == ending.promoted == "tuned/threads=4"
    assert phases(ending) == ["screen", "race", "confirm", "fill"]
    proving = {ending.evidence.rounds[ours.block[0]].phase for ours, _ in ending.answer.pairs}
    assert proving == {"confirm"}


def test_the_best_start_is_kept():
    ending = search(from_threads("4"), card({"1": 10, "2": 18, "4": 30, "8": 24}))

    assert (ending.answer.config, ending.promoted) == (START, START)
    assert "fill" not in phases(ending)


def test_a_winner_that_cannot_fill_its_context_gives_way_to_one_that_is_proven_anew():
    # A round that fills has no lanes.
    measure = card(
        {"1": 10, "2": 18, "4": 30, "8": 29}, fails=lambda n, lanes: n == "4" and not lanes
    )

    ending = search(from_threads("1"), measure)

    assert ending.answer.config == "tuned/threads=8"
    assert {ending.evidence.rounds[ours.block[0]].phase for ours, _ in ending.answer.pairs} == {
        "prove"
    }


def test_nothing_is_recommended_that_cannot_fill_its_context():
    measure = card({"1": 10, "2": 18, "4": 30, "8": 29}, fails=lambda n, lanes: not lanes)
    assert search(from_threads("1"), measure).answer.config == START


def test_what_a_release_with_other_knobs_tried_is_passed_over():
    assert space_of().choice_of({"flash-attn": "maybe"}) is space_of().choice_of({"x": "1"}) is None


def space_of(flags=None, goal=GOAL, max_kl=None, **facts):
    plan = plan_of(Layer(flags=flags or {}), [], goal, auto=True, max_kl=max_kl)
    return SearchSpace(plan, DEVICE, ON_A_CARD.model_copy(update=facts))


def knobs(space):
    return {d.row.key: (d.labels, d.labels[d.start]) for d in (*space.dials, *space.lossy)}


def test_a_knob_is_offered_only_where_it_applies_and_the_build_has_it():
    assert knobs(space_of()) == {"flash-attn": (("on", "off"), "on")}
    assert knobs(space_of({"ctv": "q8_0"})) == knobs(space_of(hints={})) == {}
    assert set(knobs(space_of(goal=LONG, uses_the_host=True, has_experts=True))) == {
        *("n-cpu-moe", "ubatch-size", "flash-attn", "threads", "threads-batch", "poll"),
        "env.GGML_CUDA_GRAPH_OPT",
    }
    assert knobs(space_of(cards=3))["cards"] == (("1", "2", "3"), "1")
    assert knobs(space_of(cards=3))["split-mode"] == (("layer", "row"), "layer")


def test_the_starts_own_value_is_among_a_knobs_however_it_was_spelled():
    found = knobs(space_of({"ub": "300", "t": "8", "fa": False}, LONG, uses_the_host=True))

    assert found["ubatch-size"] == (("256", "300", "512", "1024", "2048", "4096"), "300")
    assert (found["threads"][1], found["flash-attn"][1]) == ("8", "off")


def test_a_draft_length_without_speculation_is_the_same_config():
    space = space_of(has_mtp_head=True)
    longer = {"spec-draft-n-max": "5"}

    assert space.space.canonical(space.choice_of(longer)) == space.space.start
    drafting = space.choice_of(longer | {"spec-type": "draft-mtp"})
    assert space.space.canonical(drafting) == drafting


def test_as_many_threads_for_batches_as_for_tokens_is_the_same_config():
    space = space_of(uses_the_host=True)
    same, more = (space.choice_of({"threads-batch": count}) for count in ("8", "16"))

    assert (space.space.canonical(same), space.space.canonical(more)) == (space.space.start, more)


def test_turning_speculation_off_takes_its_flags_along():
    space = space_of({"spec-type": "draft-mtp", "draft-max": "2", "t": "3"}, has_mtp_head=True)
    assert space.config_of({"spec-type": "null"}).flags == {"t": "3"}


def test_other_flags_follow_a_knob_so_that_it_is_run_as_asked():
    assert space_of({"b": "512"}, LONG).config_of({"ubatch-size": "4096"}).flags == {
        "ubatch-size": "4096",
        "batch-size": "4096",
    }
    serving = space_of({"c": "8192", "np": "4"}, GOAL.model_copy(update={"concurrency": 4}))
    assert serving.config_of({"parallel": "3"}).flags == {"parallel": "3", "ctx-size": "6144"}
    placed = space_of({"ot": "exps=CPU", "ngl": "99"}, uses_the_host=True, has_experts=True)
    assert placed.config_of({"n-cpu-moe": "edge"}).flags == {"n-cpu-moe": "edge"}
    lossy = space_of({"fa": "off"}, max_kl=0.1).config_of({"cache-type-k+cache-type-v": "q8_0"})
    assert lossy.flags == {"cache-type-k": "q8_0", "cache-type-v": "q8_0", "flash-attn": "on"}


@pytest.mark.parametrize("cores", [1, 2, 8])
@pytest.mark.parametrize("flags", [{}, {"t": "1"}, {"t": "2", "tb": "2"}, {"t": "3", "tb": "3"}])
def test_no_two_choices_run_the_same_threads(cores, flags):
    hints = {"threads": "N", "threads-batch": "N"}
    space = space_of(flags, hints=hints, uses_the_host=True, cores=cores, threads=cores)

    def threads(choice):
        given = settings_of(space.config_of(space.labels_of(choice)).flags)
        for_tokens = given.get("threads", str(cores))
        return for_tokens, given.get("threads-batch", for_tokens)

    every = list(product(*(range(axis.size) for axis in space.space.axes)))
    choices = set(map(space.space.canonical, every))
    assert sorted(map(threads, choices)) == sorted(set(map(threads, every)))
    assert space.space.start in choices


def test_on_one_core_one_thread_leaves_no_threads_to_try():
    found = knobs(space_of({"t": "1"}, uses_the_host=True, cores=1, threads=1, host_cores=2))
    assert "poll" in found and not {"threads", "threads-batch"} & found.keys()


@pytest.mark.parametrize(
    ("flags", "facts", "knob", "expected"),
    [
        # llama-server under `taskset -c 0` on two cores logs "n_threads = 2".
        ({}, {"cores": 1, "threads": 1, "host_cores": 2}, "threads", (("1", "2"), "2")),
        (
            {},
            {"cores": 8, "threads": 8, "host_cores": 8, "performance_cores": 2},
            "threads",
            (("2", "4", "6", "8"), "2"),
        ),
        ({"t": "-1"}, {}, "threads", (("4", "6", "8", "16"), "16")),
        ({"fa": "auto"}, {}, "flash-attn", (("on", "off"), "on")),
        ({"b": "256"}, {}, "ubatch-size", (("256", "512", "1024", "2048", "4096"), "256")),
    ],
)
def test_the_start_has_the_value_that_llama_cpp_gives_it(flags, facts, knob, expected):
    assert knobs(space_of(flags, LONG, uses_the_host=True, **facts))[knob] == expected
