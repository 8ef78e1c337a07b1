import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.protocol.config import Problem
from agents.workloads.scoring.maths import last_boxed
from agents.workloads.scoring.programs import code_of
from agents.workloads.scoring.score import is_correct
from agents.workloads.scoring.thinking import thought_left_open


def scored(scorer, answer, reply):
    return is_correct(Problem(id="1", prompt="?", scorer=scorer, answer=answer), reply)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("9 eggs at $2 each make $18.", "18"),
        ("She earns 18.00 dollars", "18"),
        ("#### 1,080\nThat took 3 steps.", "1080"),
        ("#### Step 1\nAdd 4 and 5 to get 9.", "9"),
        ("So it is \\boxed{\\$70{,}000} after 2 years.", "70,000"),
        ("**Answer:** 42 apples in 6 boxes", "42"),
        ("**Final answer**:\n\n**42** apples in 6 boxes", "42"),
        ("The answer is 9 * 2 = 18. Check: 18 / 2 = 9", "18"),
        ("It falls to −10 degrees", "-10"),
        ("It is 2.5e-3 metres", "0.0025"),
        ("It costs -$3", "-3"),
        ("What is left is 10-5", "5"),
        ("The sides are 3,4,5", "5"),
        ("\\boxed{\\frac{3}{4}}", "0.75"),
        ("<think>maybe 7</think>It is 8", "8"),
        ("maybe \\boxed{7}</think>It is 8", "8"),
        ("<|channel|>analysis<|message|>#### 7<|end|><|channel|>final<|message|>8", "8"),
    ],
)
def test_the_marked_or_last_number_is_the_answer(reply, answer):
    assert scored("number", answer, reply)
    assert not scored("number", "123456", reply)


@pytest.mark.parametrize("reply", ["It is 180", "1.8", "-18", "18 or 19", "", "<think>it is 18"])
def test_other_numbers_and_unfinished_thoughts_are_wrong(reply):
    assert scored("number", "18", reply) is False


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("[THINK]", "[/THINK]"),
        ("<mm:think>", "</mm:think>"),
        ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
        ("◁think▷", "◁/think▷"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_TEXT|>"),
        ("<|channel|>analysis<|message|>", "assistant<|channel|>final<|message|>"),
        ("<|channel>thought\n", "<channel|>"),
    ],
)
def test_every_familys_thought_is_left_out(opening, closing):
    assert scored("number", "18", f"{opening}It is 18") is False
    assert scored("number", "18", thought_left_open(f"assistant{opening}") + "It is 18") is False
    assert scored("number", "18", f"{opening}#### 7{closing}18") is True


@pytest.mark.parametrize(
    ("template_end", "reply", "right"),
    [
        ("assistant\n<think>\n", "So 18, but wait,", False),
        ("assistant\n<think>\n", "So 7.</think>It is 18, since", True),
        ("assistant\n<think>\n\n</think>\n\n", "It is 18, since", True),
        ("What does <think> mean?\nassistant\n", "It is 18, since", True),
    ],
)
def test_a_thought_that_the_template_opened_is_no_answer_until_it_ends(template_end, reply, right):
    assert scored("number", "18", thought_left_open(template_end) + reply) is right


@pytest.mark.parametrize(
    ("answer", "boxed", "correct"),
    [
        (r"\left( 3, \frac{\pi}{2} \right)", r"(3,\frac{\pi}{2})", True),
        (r"\frac{1}{2}", "0.5", True),
        (r"10,\!080", "10080", True),
        ("12", "21", False),
        (r"\frac{\sqrt{2}}{2}", r"\dfrac{1}{\sqrt2}", True),
        ("x^2+2x+1", "(x-1)^2", False),
    ],
)
def test_boxed_maths_is_compared_by_value(answer, boxed, correct):
    reply = f"First \\boxed{{0}}, but finally $\\boxed{{{boxed}}}$."
    assert scored("math", answer, reply) == correct


def test_maths_needs_a_whole_box():
    assert not scored("math", "3", "It is 3")
    assert not scored("math", "3", r"\boxed{3")
    assert last_boxed(r"\boxed{\{1, \frac{1}{2}\}} and }") == r"\{1, \frac{1}{2}\}"


def test_the_code_is_the_last_block_that_defines_the_function():
    reply = "```python\ndef f(): 1\n```\nBetter:\n```\ndef f(): 2\n```\n```python\nprint(f())\n```"
    assert code_of(reply, "assert f()").strip() == "def f(): 2"
    assert (
        code_of("```sh\npip install x\n```\n```py\ndef f(): 3", "assert f()").strip()
        == "def f(): 3"
    )
    assert code_of("def f(): 4", "assert f()") == "def f(): 4"


PIECES = [
    "\\boxed{",
    "{",
    "}",
    "\\",
    "####",
    "answer is",
    "-",
    ",",
    ".",
    "/",
    "0",
    "7",
    "٣",
    "9" * 50,
]
PIECES += ["```", "python", "\n", " ", "=", "$", "<think>", "</think>", "\\frac{1}{0}"]
NOISE = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


@given(NOISE)
def test_any_reply_can_be_read(reply):
    assert scored("number", "0.123456789", reply) is False
    assert code_of(reply, "assert f()") in reply
    assert (last_boxed(reply) or "") in reply


@given(NOISE, st.integers(-(10**12), 10**12), st.sampled_from(["{:d}", "{:,d}", "{:d}.0"]))
def test_a_final_boxed_number_is_found_after_any_thought(thought, number, spelling):
    reply = f"{thought}</think> So \\boxed{{{spelling.format(number)}}}, in 2 steps."
    assert scored("number", str(number), reply)
    assert scored("math", str(number), reply)
    assert not scored("math", str(number + 1), reply)
