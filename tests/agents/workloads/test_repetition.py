from hypothesis import given
from hypothesis import strategies as st

from agents.workloads.repetition import copied_share, ends_in_a_loop

OPENING = list(range(1000, 1050))


def test_the_copied_share_counts_runs_and_not_stray_words():
    prompt = list(range(100))
    assert copied_share(prompt, [*range(10, 40), *range(500, 510)]) == 30 / 40
    assert copied_share(prompt, [*range(7), 500, *range(20, 27)]) == 0
    assert copied_share(prompt, []) is None


def test_a_sentence_said_over_and_over_until_the_cut_is_a_loop():
    sentence = list(range(20))
    assert ends_in_a_loop(OPENING + sentence * 4 + sentence[:7])
    assert ends_in_a_loop(OPENING + [5] * 64)


def test_what_code_and_lists_repeat_is_no_loop():
    function = list(range(60))
    assert not ends_in_a_loop(OPENING + function * 2)
    assert not ends_in_a_loop(OPENING + [0, 1] * 20)
    assert not ends_in_a_loop([0, 1] * 100 + OPENING)
    asserts = [token for number in range(30) for token in (1, 2, 3, 100 + number, 4, 5)]
    assert not ends_in_a_loop(asserts)


BITS = st.lists(st.integers(0, 1), min_size=1, max_size=40)


@given(BITS, BITS, st.integers(0, 130))
def test_a_loop_is_found_exactly_where_plain_search_finds_one(opening, unit, length):
    reply = opening + (unit * length)[:length]

    def repeats(period):
        tail = reply[-max(64, 3 * period) :]
        return len(tail) >= max(64, 3 * period) and tail[period:] == tail[:-period]

    assert ends_in_a_loop(reply) == any(map(repeats, range(1, len(reply))))
