"""Thoughts on real llama-server, with synthetic models that think until they are stopped."""

import pytest

from agents.engine import thought_budget
from agents.engine.conversation import Conversation
from agents.protocol.config import Point, Problem
from agents.workloads.scoring.thinking import MARK_TOKENS
from tests.support.one_trial import attempt
from tests.support.tiny_thinkers import END, write_scripted_model

ONE_THREAD = {"threads": "1"}
THOUGHT, ANSWER = " hmm 7", " It is 7, and cold."
SUM = Point(
    name="sum",
    problems=(Problem(id="p", prompt="3 + 4?", scorer="number", answer="7"),),
    tokens=12,
    ignore_eos=False,
)
OLDER = pytest.param("b9222", marks=pytest.mark.provided)


def thinker(lab, opening="[THINK]", closing="[/THINK]", *, opened=False):
    template = (
        "{% for m in messages %}<|turn|>{% if m.reasoning_content %}"
        f"{opening}{{{{ m.reasoning_content }}}}{closing}"
        "{% endif %}{{ m.content }}{% endfor %}"
        f"{{% if add_generation_prompt %}}<|turn|>{opening * opened}{{% endif %}}"
    )
    scripts = [("<|turn|>", opening, THOUGHT, THOUGHT), (closing, ANSWER, END)]
    write_scripted_model(lab.folder / "target.gguf", template, scripts, (opening, closing))


def ok(lab, flags=None, points=(SUM,), **asked):
    result = attempt(lab, points=points, flags=ONE_THREAD | (flags or {}), asked=asked)
    assert result.outcome == "ok", result.reason
    return result


@pytest.fixture(params=["current", OLDER])
def any_build(request, real_lab, older_bin):
    if request.param != "current":
        real_lab.bin = older_bin(request.param)
    return real_lab


def test_a_cut_off_thought_between_control_tokens_is_no_answer(any_build):
    thinker(any_build)
    [answer] = ok(any_build, score_at=("sum",)).answers
    assert (answer.text, answer.correct) == ("[THINK]" + THOUGHT * 11, False)


@pytest.mark.parametrize("opened", [False, True])
def test_a_budget_ends_the_thought_where_a_chat_request_does(any_build, opened, monkeypatch):
    thinker(any_build, "<think>", "</think>", opened=opened)
    chats = []

    def chat(conversation, repeats):
        body = {"messages": [{"role": "user", "content": "Hi"}], "temperature": 0, "max_tokens": 12}
        reply = conversation._client._http.post("/v1/chat/completions", json=body)
        chats.append(reply.json()["choices"][0]["message"])
        return []

    monkeypatch.setattr(Conversation, "run_canary", chat)
    result = ok(any_build, {"reasoning-budget": "3"}, score_at=("sum",))

    [answer], [sample] = result.answers, result.measurements[0].samples
    assert (answer.text, answer.correct) == (f"<think>{THOUGHT * 3}</think>{ANSWER}", True)
    assert (sample.text, sample.stop_type) == (THOUGHT * 3 + ANSWER, "eos")
    assert chats[0]["reasoning_content"].split() == (THOUGHT * 3).split()


def test_a_budget_of_nothing_and_its_message_apply_at_an_exact_depth(real_lab):
    thinker(real_lab, opened=True)
    point = Point(name="deep", prompt_tokens=200, depth=64, tokens=12, ignore_eos=False)
    point = point.model_copy(update={"request": {"reasoning_budget_message": "Go"}})
    samples = ok(real_lab, {"reasoning-budget": "0"}, [point]).measurements[0].samples
    assert {(s.cached_tokens, s.prompt_tokens, s.text.strip()) for s in samples} == {
        (64, 200, "Go" + ANSWER)
    }


def test_a_message_that_no_lane_holds_leaves_the_text_alone_and_says_so(real_lab):
    thinker(real_lab)
    result = ok(real_lab, {"reasoning-budget": "0", "reasoning-budget-message": "Go"})
    [sample], [note] = result.measurements[0].samples, result.setting.notes
    assert sample.text == ANSWER
    assert "reasoning_budget_message in the workload's request" in note


def test_a_budget_leaves_a_reply_that_may_not_end_its_full_length(any_build):
    thinker(any_build, opened=True)
    point = SUM.model_copy(update={"ignore_eos": True})
    [sample] = ok(any_build, {"reasoning-budget": "2"}, [point]).measurements[0].samples
    assert (sample.text.startswith(THOUGHT * 2 + ANSWER), sample.output_tokens) == (True, 12)


def test_a_build_that_ignores_the_budgets_fields_is_refused(real_lab, monkeypatch):
    thinker(real_lab)
    monkeypatch.setattr(thought_budget, "_budget", lambda *_: {"a_field_of_another_build": 1})
    result = attempt(real_lab, points=[SUM], flags=ONE_THREAD | {"reasoning-budget": "3"})
    assert (result.cause, result.measurements) == ("bad_flag", ())
    assert "does not apply reasoning-budget" in result.reason


def test_a_budget_is_refused_for_unknown_marks_only_if_it_could_run_out(real_lab):
    thinker(real_lab, "<ponder>", "</ponder>")
    result = attempt(real_lab, points=[SUM], flags=ONE_THREAD | {"reasoning-budget": "3"})
    assert "does not know how this chat template marks a thought" in result.reason
    assert ok(real_lab, {"reasoning-budget": "12"}).measurements


def test_a_budget_changes_nothing_for_a_model_that_does_not_think(real_lab):
    template = "You think well.{% for m in messages %}{{ m.content }}{% endfor %}<|turn|>"
    write_scripted_model(real_lab.folder / "target.gguf", template, [("<|turn|>", ANSWER, END)])
    [sample] = ok(real_lab, {"reasoning-budget": "0"}).measurements[0].samples
    assert sample.text == ANSWER


@pytest.mark.parametrize("opened", [False, True])
def test_the_canary_hears_a_model_that_can_not_stop_thinking(real_lab, opened):
    thinker(real_lab, opened=opened)
    canary = ok(real_lab, canary_repeats=1).canary
    assert {answer.reply for answer in canary} == {ANSWER}
    assert [answer.task for answer in canary if answer.passed] == ["opposite"]


def test_the_canary_goes_straight_to_the_final_channel(real_lab):
    template = "{% for m in messages %}{{ m.content }}{% endfor %}<|turn|>"
    final = "<|channel|>final<|message|>"
    analysis = ("<|turn|>", "<|channel|>", "analysis", "<|message|>", THOUGHT, THOUGHT)
    control = [token for token in analysis if token in MARK_TOKENS]
    scripts = [analysis, (final, ANSWER, END)]
    write_scripted_model(real_lab.folder / "target.gguf", template, scripts, control)
    assert {answer.reply for answer in ok(real_lab, canary_repeats=1).canary} == {ANSWER}
