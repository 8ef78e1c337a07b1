"""Real llama-server, with a template whose system prompt is as long as Devstral's."""

import pytest

from agents.protocol.config import Point
from agents.protocol.orders import OutputTask
from orchestrator.decide.validity import why_invalid
from tests.support.one_trial import attempt, config_of
from tests.support.tiny_models import write_tiny_model

FLAGS = {"threads": "1"}


def with_template(lab, tokens):
    """The synthetic vocabulary has a token for each character."""
    template = "[SYSTEM]" + "S" * tokens + "[/SYSTEM][INST]{{ messages[-1].content }}[/INST]"
    write_tiny_model(lab.folder / "target.gguf", metadata={"tokenizer.chat_template": template})


def valid(lab, points, **asked):
    result = attempt(lab, points=points, flags=FLAGS, asked=asked)
    assert result.outcome == "ok", result.reason
    samples = {each.point: each.samples for each in result.measurements}
    for point in points:
        assert why_invalid(point, config_of(lab, flags=FLAGS), samples) is None
    return result


def contexts(result):
    return [int(argv[argv.index("--ctx-size") + 1]) for argv in result.setting.commands]


@pytest.mark.parametrize("depth", [0, 256])
def test_the_default_depth_workload_is_measured_at_its_exact_lengths(real_lab, depth):
    with_template(real_lab, 1300)
    point = Point(name="deep", prompt_tokens=512, tokens=4, depth=depth, per_round=2)
    samples = valid(real_lab, [point]).measurements[0].samples
    assert [(s.cached_tokens, s.prompt_tokens) for s in samples] == [(depth, 512)] * 2


@pytest.mark.parametrize(("tokens", "context"), [(16, 2048), (800, 4096)])
def test_the_context_grows_only_for_a_request_that_would_not_fit(real_lab, tokens, context):
    with_template(real_lab, 1300)
    point = Point(name="own", prompts=("Hello",), tokens=tokens)
    first, again = valid(real_lab, [point]), valid(real_lab, [point])
    assert contexts(first) == contexts(again) == [context]
    assert first.setting.context_tokens == context
    assert first.measurements[0].samples[0].prompt_tokens > 1300
    assert again.log.count("listening on") == 1


def test_untimed_requests_get_a_larger_server_and_leave_the_timed_one_as_it_is(real_lab):
    with_template(real_lab, 2100)
    point = Point(name="prefill", prompt_tokens=128, tokens=2, per_round=1, metric="prefill_tps")
    result = valid(real_lab, [point], canary_repeats=1)
    assert contexts(result) == [2048, 5120] and result.setting.context_tokens == 2048
    assert result.canary


def test_the_output_check_has_the_room_of_the_timed_server(real_lab):
    with_template(real_lab, 2100)
    task = OutputTask(point=Point(name="own", prompts=("Hello",), tokens=4))
    result = valid(real_lab, [], output_tasks=(task,))
    assert contexts(result) == [5120] and len(result.outputs[0].replies[0].prompt_ids) > 2100
