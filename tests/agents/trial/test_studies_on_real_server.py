"""Depth, concurrency, transcripts, scoring and every kind of drafting, with synthetic models."""

import re

import pytest

from agents.protocol.config import Point, Problem
from agents.system.errors import PaddockError
from orchestrator.decide.validity import why_invalid
from orchestrator.model.metrics import figure, load, speculation
from tests.support.one_trial import SHORT, attempt, config_of
from tests.support.tiny_drafters import write_tiny_dflash_drafter, write_tiny_mtp_model
from tests.support.tiny_models import write_tiny_model

ONE_THREAD = {"threads": "1"}
DRAFTING = {
    "draft": "drafter.gguf",
    "flags": ONE_THREAD | {"spec-draft-n-max": "3", "spec-draft-p-min": "0"},
}
DEPTHS = [
    Point(name=f"d{depth}", prompt_tokens=200, tokens=16, depth=depth, per_round=2)
    for depth in (0, 300, 700)
]
TOGETHER = Point(name="together", suite="mixed", limit=2, tokens=16, concurrency=3)
THINKING_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
    "{% if enable_thinking is defined and enable_thinking is false %}NOTHINK{% endif %}"
)
OLDER = [pytest.param(release, marks=pytest.mark.provided) for release in ("b9222", "b6191")]


@pytest.fixture(params=["current", *OLDER])
def any_build(request, real_lab, older_bin):
    if request.param != "current":
        real_lab.bin = older_bin(request.param)
    return real_lab


def valid_samples(lab, points, asked=None, **fields):
    result = attempt(lab, points=points, asked=asked, **fields)
    assert result.outcome == "ok", result.reason
    samples = {each.point: each.samples for each in result.measurements}
    for point in points:
        assert why_invalid(point, config_of(lab, **fields), samples) is None
    return result, samples


def logged_prefills(log):
    return [int(count) for count in re.findall(r"prompt eval time = .*?/ +(\d+) tokens", log)]


def test_depths_and_waves_have_their_exact_counts_under_speculation(any_build):
    suite_at_depth = SHORT.model_copy(update={"depth": 700, "limit": 1})
    result, samples = valid_samples(any_build, [*DEPTHS, suite_at_depth, TOGETHER], **DRAFTING)

    for point in DEPTHS:
        counts = [(s.cached_tokens, s.prompt_tokens, s.output_tokens) for s in samples[point.name]]
        assert counts == [(point.depth, 200, 16)] * 2
        assert all(sample.drafted_tokens for sample in samples[point.name])
    # By the servers' own logs, each point computed its depth once.
    assert [count for count in logged_prefills(result.log) if count >= 300] == [300, 700, 700]
    assert "--parallel 1 " in " ".join(result.setting.command)
    crowded = result.setting.commands[samples["together"][0].server_start]
    assert "--ctx-size 6144 --parallel 3 " in " ".join(crowded)


def test_a_recurrent_model_reuses_its_depth_too(real_lab):
    write_tiny_mtp_model(real_lab.folder / "target.gguf")
    result, samples = valid_samples(real_lab, DEPTHS, flags=ONE_THREAD | {"spec-type": "draft-mtp"})
    assert [sample.cached_tokens for sample in samples["d700"]] == [700, 700]
    assert logged_prefills(result.log).count(700) == 1


@pytest.mark.parametrize(
    "kind",
    ["draft-dflash", "draft-mtp", "ngram-mod", "ngram-cache", "ngram-map-k", "ngram-map-k4v"],
)
def test_draft_counts_of_every_type_equal_the_servers_own_log(real_lab, kind):
    draft = None
    if kind == "draft-mtp":
        write_tiny_mtp_model(real_lab.folder / "target.gguf")
    elif kind == "draft-dflash":
        draft = write_tiny_dflash_drafter(real_lab.folder / "dflash.gguf").name
    # After this much text the tiny model repeats itself, which gives n-grams something to draft.
    point = Point(name="one", prompt_tokens=1700, tokens=200, per_round=1)
    flags = ONE_THREAD | {"spec-type": kind}

    result, samples = valid_samples(real_lab, [point], draft=draft, flags=flags)

    line = r"acceptance = ([\d.]+) \( *(\d+) accepted / *(\d+) generated\), mean len = +([\d.]+)"
    acceptance, accepted, drafted, mean_length = map(float, re.findall(line, result.log)[-1])
    [sample] = samples["one"]
    assert (sample.accepted_tokens, sample.drafted_tokens) == (accepted, drafted)
    assert speculation([sample]).acceptance == pytest.approx(acceptance, abs=1e-5)
    assert speculation([sample]).mean_length == pytest.approx(mean_length, abs=0.006)


def test_requests_beyond_a_configs_own_slots_wait_their_turn(real_lab):
    flags = ONE_THREAD | {"parallel": "2"}
    result, samples = valid_samples(real_lab, [SHORT, TOGETHER], flags=flags)
    assert set(re.findall(r"launch_slot_: id +(\d+)", result.log)) == {"0", "1"}
    assert [sample.wave is None for sample in samples["mixed"]] == [True, True]
    assert load([samples["together"]]).total_tps == figure("decode_tps", samples["together"])


def test_transcripts_hold_the_timed_tokens_and_the_gap_to_the_runner_up(any_build):
    asked = {"transcribe_at": ("mixed",)}
    result, samples = valid_samples(any_build, [SHORT], asked, flags=ONE_THREAD)
    first = result.transcripts[0]
    assert [t.token_ids for t in result.transcripts] == [s.token_ids for s in samples["mixed"]]
    assert [len(rivals) for rivals in first.rivals] == [4] * 16

    # Handicap the first token by a little less and a little more than its lead.
    runner_up, gap = first.rivals[0][0]
    handicaps = [{"logit_bias": [[first.token_ids[0], -gap + by]]} for by in (0.02, -0.02)]
    points = [
        Point(name=str(at), suite="mixed", limit=1, tokens=2, request=request)
        for at, request in enumerate(handicaps)
    ]
    _, biased = valid_samples(any_build, points, flags=ONE_THREAD)
    assert [biased[at][0].token_ids[0] for at in "01"] == [first.token_ids[0], runner_up]


def test_transcripts_are_greedy_and_the_same_in_any_round_with_or_without_a_drafter(real_lab):
    warm = SHORT.model_copy(update={"temperature": 1.5})
    asked = {"transcribe_at": ("mixed",)}
    plain, _ = valid_samples(real_lab, [SHORT], asked, flags=ONE_THREAD)
    drafting, _ = valid_samples(real_lab, [warm], asked | {"round_number": 3}, **DRAFTING)
    assert [t.model_copy(update={"rivals": ()}) for t in plain.transcripts] == [
        *drafting.transcripts
    ]


def test_sampled_replies_are_the_same_within_a_round_and_new_in_the_next(real_lab):
    point = Point(name="warm", prompts=("Hello",), tokens=32, temperature=2.0)

    def reply(round_number, **flags):
        asked = {"round_number": round_number}
        _, samples = valid_samples(real_lab, [point], asked, flags=ONE_THREAD | flags)
        return samples["warm"][0].token_ids

    assert reply(0) == reply(0, poll="0", seed="7") != reply(1)


def test_every_problem_is_answered_after_the_few_that_are_timed(real_lab):
    problems = tuple(
        Problem(id=f"p{at}", prompt=f"What is {at} + 1?", scorer="number", answer="123456789")
        for at in range(4)
    )
    point = Point(name="sums", problems=problems, tokens=8, score_tokens=12, per_round=2)
    result, samples = valid_samples(real_lab, [point], {"score_at": ("sums",)}, flags=ONE_THREAD)
    assert [(s.problem_id, s.output_tokens) for s in samples["sums"]] == [("p0", 8), ("p1", 8)]
    assert [(a.problem_id, a.correct, a.finished, a.output_tokens) for a in result.answers] == [
        (f"p{at}", False, False, 12) for at in range(4)
    ]


def test_an_answer_cut_off_in_a_thought_that_the_template_opened_is_marked(real_lab):
    template = THINKING_TEMPLATE.replace("NOTHINK", "{% else %}<think>\n")
    write_tiny_model(
        real_lab.folder / "target.gguf", metadata={"tokenizer.chat_template": template}
    )
    problems = (Problem(id="p", prompt="1 + 1?", scorer="number", answer="2"),)
    points = [Point(name=str(on), problems=problems, tokens=4, thinking=on) for on in (True, False)]
    result, _ = valid_samples(real_lab, points, {"score_at": ("True", "False")}, flags=ONE_THREAD)
    assert [answer.text.startswith("<think>") for answer in result.answers] == [True, False]


def test_thinking_reaches_the_template(any_build):
    metadata = {"tokenizer.chat_template": THINKING_TEMPLATE}
    write_tiny_model(any_build.folder / "target.gguf", metadata=metadata)
    points = [Point(name=str(on), prompts=("Hi",), tokens=2, thinking=on) for on in (True, False)]
    result, samples = valid_samples(any_build, points, flags=ONE_THREAD | {"jinja": True})
    assert samples["False"][0].prompt_tokens - samples["True"][0].prompt_tokens == len("NOTHINK")
    assert not any("thinking" in note for note in result.telemetry.unchecked)

    ignored = attempt(any_build, points=points, flags=ONE_THREAD | {"jinja": False})
    assert (ignored.cause, ignored.measurements) == ("bad_flag", ())
    assert "jinja: true" in ignored.reason


def test_thinking_on_a_model_without_the_switch_is_noted(real_lab):
    point = SHORT.model_copy(update={"thinking": True})
    result, _ = valid_samples(real_lab, [point], flags=ONE_THREAD)
    assert any("has no such switch" in note for note in result.telemetry.unchecked)


def test_a_length_that_can_not_be_had_is_refused_with_the_numbers(real_lab):
    with pytest.raises(PaddockError, match="gives 512 tokens to each of 2 slots"):
        attempt(real_lab, points=DEPTHS[-1:], flags={"c": "1024", "np": "2"})
    with pytest.raises(PaddockError, match="trained for 8,192 tokens"):
        attempt(real_lab, points=[DEPTHS[0].model_copy(update={"depth": 9000})])
    result = attempt(real_lab, points=[Point(name="few", prompt_tokens=5, tokens=2)])
    assert re.search(r"the chat template alone takes \d\d\. Raise prompt_tokens", result.reason)
