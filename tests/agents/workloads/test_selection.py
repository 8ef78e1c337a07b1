import hashlib
from collections import Counter

import pytest

from agents.protocol.config import LlamaBench, Point, Problem
from agents.protocol.orders import Trial
from agents.trial.server_starts import server_starts
from agents.workloads.requests import requests_for, waves_for
from agents.workloads.seeded_text import prose, task
from agents.workloads.selection import SEEDED_TEXT_VERSION
from tests.support.one_trial import config_of

# Sorted by class, as MT-Bench is.
PROBLEMS = tuple(
    Problem(id=str(at), prompt=f"Question {at}", prompt_class="abcd"[at // 10]) for at in range(40)
)
DATASET = Point(name="set", problems=PROBLEMS, tokens=8)


def test_rounds_go_through_a_dataset_with_every_class_in_each():
    rounds = [[request.prompt for request in requests_for(DATASET, at)] for at in range(5)]
    assert all(Counter(p.kind for p in prompts) == dict.fromkeys("abcd", 2) for prompts in rounds)
    assert len({prompt.problem_id for prompts in rounds for prompt in prompts}) == 40


@pytest.mark.parametrize(
    "source",
    [
        {"suite": "mixed"},
        {"suite": "mixed", "limit": 1},
        {"problems": PROBLEMS},
        {"prompts": tuple("abcdefg")},
        {"prompt_tokens": 100},
    ],
)
def test_waves_are_full_and_hold_no_prompt_twice(source):
    point = Point(name="waves", tokens=8, concurrency=5, **source)
    for round_number in range(3):
        waves = waves_for(point, round_number)
        assert {len(wave) for wave in waves} == {5}
        assert len({request.prompt_sha256 for wave in waves for request in wave}) == 5 * len(waves)


def test_each_point_has_a_server_of_its_own_size(lab):
    points = (
        DATASET,
        Point(name="four", suite="mixed", tokens=8, concurrency=4),
        Point(name="tg", llama_bench=LlamaBench(), tokens=128, depth=4096),
        *(Point(name=f"d{d}", prompt_tokens=512, tokens=8, depth=d) for d in (0, 65536)),
    )
    trial = Trial(
        attempt_id="a",
        label="",
        config=config_of(lab),
        points=points,
        context_tokens=67584,
        score_at=("set",),
    )
    assert [(s.slots, s.context_tokens, len(s.waves), s.untimed) for s in server_starts(trial)] == [
        (1, 4096 + 128, 0, False),
        (4, 4 * 2048, 2, False),
        (1, 2048, 8, False),
        (1, 2048, 3, False),
        (1, 67584, 3, True),
    ]


def test_seeded_text_never_changes_within_its_version():
    text = "".join(prose(str(seed), 50_000) + task(str(seed)) for seed in range(3))
    assert (SEEDED_TEXT_VERSION, hashlib.sha256(text.encode()).hexdigest()[:12]) == (
        1,
        "cf8faba4d71c",
    )


def test_seeded_text_is_too_varied_for_an_n_gram_table():
    text = prose("a", 300_000)
    assert text.startswith(prose("a", 1000)) and not text.startswith(prose("b", 1000)[:50])
    words = text.split()
    runs = [tuple(words[at : at + 6]) for at in range(len(words) - 5)]
    assert len(set(runs)) > 0.999 * len(runs)
