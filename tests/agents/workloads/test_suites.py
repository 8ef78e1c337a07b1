import hashlib
import re
from itertools import combinations

import pytest

from agents.system.errors import InputError
from agents.workloads.suites import WARM_UP_PROMPT, load_suite

MIXED = load_suite("mixed")


def texts(rounds):
    return [prompt.text for number in rounds for prompt in MIXED.prompts_for(number)]


def phrases(text, length):
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}


def test_the_released_suite_never_changes():
    # From `paste -d'\n' chat.txt reasoning.txt … | sha256sum`. Records rest on these prompts.
    released = "046751cd8c5afac9c27aa9e57b79dce17dca30f231258f8c6a09b0c034368a73"
    served = "".join(f"{text}\n" for text in texts(range(64)))
    assert (MIXED.version, hashlib.sha256(served.encode()).hexdigest()) == (1, released)


@pytest.mark.parametrize("round_number", [0, 63, 64, 1000])
def test_a_round_has_one_prompt_of_each_class_in_order(round_number):
    kinds = [prompt.kind for prompt in MIXED.prompts_for(round_number)]
    assert kinds == ["chat", "reasoning", "math", "code", "factual", "creative"]


def test_no_prompt_repeats_in_64_rounds():
    assert [len(prompts) for prompts in MIXED.classes] == [64] * 6
    assert MIXED.rounds == 64
    assert len(set(texts(range(64)))) == 64 * 6


def test_later_rounds_use_every_prompt_again_in_new_combinations():
    assert sorted(texts(range(64, 128))) == sorted(texts(range(64)))
    assert len({MIXED.prompts_for(number) for number in range(640)}) == 640


def test_prompts_are_short_and_not_variations_of_a_template():
    prompts = texts(range(64))
    assert all(10 <= len(text.split()) <= 35 for text in prompts)
    for one, other in combinations([phrases(text, 2) for text in prompts], 2):
        assert len(one & other) < 0.35 * min(len(one), len(other))


def test_the_warm_up_shares_no_phrase_with_a_measured_prompt():
    assert not any(phrases(WARM_UP_PROMPT, 3) & phrases(text, 3) for text in texts(range(64)))


def test_an_unknown_suite_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r'no suite "mixd".*mixed'):
        load_suite("mixd")
