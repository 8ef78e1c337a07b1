import random
import string

import pytest

from agents.workloads.canary import TASKS

BY_NAME = {task.name: task for task in TASKS}
# Synthetic replies: right ones in the styles that models use, then a wrong one.
REPLIES = {
    "opposite": (["The opposite of hot would be cold.", "**Cold**"], "Scolding."),
    "plural": (["_children_", "CHILDREN\n"], "childs"),
    "spelling": (['The correct spelling is "elephant".'], "elephent"),
    "translation": (["¡Gracias!"], "Merci"),
    "acronym": (["**Central** **Processing** **Unit**"], "Central Power Unit"),
    "planet": (["Jupiter's the largest."], "Saturn"),
    "formula": (["H2O", "H₂O", "$H_2O$", r"$\text{H}_2\text{O}$"], "H2O2"),
    "element": (["The symbol is `Au`."], "Ag, because"),
}


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)
def test_a_right_answer_passes_however_it_is_formatted_and_a_wrong_one_fails(task):
    right, wrong = REPLIES[task.name]
    assert [reply for reply in right if not task.passes(reply)] == []
    assert not task.passes(wrong)


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("<think>\nWarm? No.\n</think>\n\nCold.", True),
        ("Warm? No.</think>Cold.", True),
        ("<think>Cold? No.</think>Warm.", False),
        ("\n<think>It might be cold", False),
    ],
)
def test_only_what_follows_the_thinking_counts(reply, passes):
    assert BY_NAME["opposite"].passes(reply) == passes


def test_an_echo_or_another_tasks_answer_passes_nothing():
    for task in TASKS:
        others = [right[0] for name, (right, _) in REPLIES.items() if name != task.name]
        assert not any(task.passes(reply) for reply in [task.prompt, *others])


def test_garbage_passes_nothing():
    choose = random.Random(0).choices
    noise = ["".join(choose(string.ascii_letters + string.digits + " ", k=80)) for _ in range(200)]
    for reply in ["", "\n" * 24, "G" * 24, "the " * 24, "\ufffd" * 24, *noise]:
        assert not any(task.passes(reply) for task in TASKS)
