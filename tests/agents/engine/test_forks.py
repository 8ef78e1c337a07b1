"""Builds with the ways of ik_llama.cpp. The stand-in's text and speeds are synthetic."""

import json
import math
import re

import pytest

from agents.devices.pinning import Pin
from agents.engine.dialect import Dialect, FlagError
from agents.engine.early_api import (
    counts_the_rest_twice,
    end_tokens_in,
    read_text_completion,
    rescaled,
    with_own_biases,
)
from agents.engine.failures import ServerFailure
from agents.engine.warm_up import of_length
from agents.guards.offload import check_offload, read_placement
from agents.protocol.config import LlamaBench, Point
from agents.protocol.speculation import remembers_requests, speculation_types
from agents.system.errors import PaddockError
from orchestrator.decide.validity import why_invalid
from orchestrator.model.metrics import figure
from tests.support import stand_in_fork, stand_in_server
from tests.support.lab import result_of, verdicts
from tests.support.one_trial import SHORT, attempt, config_of
from tests.support.synthetic_cards import MIB, SyntheticCard

FORK = Dialect.from_help(stand_in_fork.HELP)
UPSTREAM = Dialect.from_help(stand_in_server.HELP)


@pytest.fixture
def fork(lab):
    lab.bin = stand_in_fork.install(lab.folder / "fork")
    return lab


def valid_samples(lab, points, **fields):
    result = attempt(lab, points=points, **fields)
    assert result.outcome == "ok", result.reason
    samples = {each.point: each.samples for each in result.measurements}
    for point in points:
        assert why_invalid(point, config_of(lab, **fields), samples) is None
    return result, samples


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("model", "m.gguf", "--model m.gguf"),
        ("fa", False, "-fa off"),
        ("no-fa", True, "-no-fa"),
        ("ser", "7,1", "-ser 7,1"),
        ("rtr", True, "-rtr"),
        ("reasoning", False, "--reasoning off"),
        ("webui", False, "--webui none"),
        ("ctxcp", "0", "--ctx-checkpoints 0"),
        ("n-gpu-layers", "9", "--gpu-layers 9"),
        ("spec-type", "ngram-mod,draft-simple", "--spec-type ngram-mod --spec-type draft"),
        ("spec-type", "draft-mtp:n_max=1,p_min=0", "--spec-type mtp:n_max=1,p_min=0"),
    ],
)
def test_flags_are_spelled_as_its_help_has_them(name, value, words):
    assert FORK.render(name, value) == words.split()


@pytest.mark.parametrize(
    ("dialect", "name", "value", "words"),
    [
        # Its -draft is no length of a draft.
        (FORK, "draft-max", "4", 'as in "spec-type: draft:n_max=..."'),
        (FORK, "spec-type", "suffix:suffix_corpus=a.json", "could hold the replies"),
        (UPSTREAM, "spec-type", "draft:n_max=4", "Write draft-simple"),
    ],
)
def test_a_flag_that_would_mean_something_else_is_refused(dialect, name, value, words):
    with pytest.raises(FlagError, match=re.escape(words)):
        dialect.render(name, value)


@pytest.mark.parametrize(
    ("flags", "words"), [({"mla": True}, "lacks its number"), ({"rtr": "1"}, "unknown argument: 1")]
)
def test_its_parser_is_asked_before_any_trial(fork, flags, words):
    with pytest.raises(PaddockError, match=words):
        attempt(fork, flags=flags)


def test_speculation_with_several_slots_is_refused_by_a_build_that_says_so(fork, monkeypatch):
    monkeypatch.setattr("agents.engine.parser_check.build_holds_text", lambda *_: True)
    with pytest.raises(PaddockError, match="speculates only with one slot"):
        attempt(fork, flags={"spec-type": "suffix", "parallel": "2"})


@pytest.mark.parametrize(
    ("flags", "types", "remembers"),
    [
        ({"spec-type": ("ngram_mod:n_max=8,n_min=2", "mtp")}, ("ngram-mod", "draft-mtp"), True),
        ({"spec-stage": "suffix:n_max=4"}, ("suffix",), True),
        ({"spec-type": "draft:n_max=4,p_min=0"}, ("draft-simple",), False),
        ({"spec-type": "mtp", "spec-autotune": True}, ("draft-mtp",), True),
    ],
)
def test_stages_are_seen_as_speculation(lab, flags, types, remembers):
    config = config_of(lab, flags=flags)
    assert (speculation_types(config), remembers_requests(config)) == (types, remembers)


def test_a_trial_finds_its_port_and_gets_whole_replies_at_their_depth(fork):
    deep = Point(name="deep", suite="mixed", tokens=16, limit=1, depth=64)

    result, samples = valid_samples(fork, (SHORT, deep), draft="drafter.gguf")

    [sample] = samples["deep"]
    assert (sample.cached_tokens, sample.output_tokens, sample.stop_type) == (64, 16, "limit")
    assert (sample.token_ids, sample.copied_share, sample.accepted_tokens) == ((), 0, 2)
    command = " ".join(result.setting.command)
    assert "--jinja" in command and command.endswith("--port 0")


def test_a_stream_that_is_left_open_after_its_last_event_is_no_hang(fork):
    fork.host("timeouts: {silence_s: 30}")
    prefill = Point(name="pp", prompt_tokens=200, tokens=1, per_round=1, metric="prefill_tps")
    valid_samples(fork, (prefill,), env={"STAND_IN_FAULT": "splits_characters"})


def test_its_llama_bench_decodes_at_a_depth_and_is_warmed_up(fork):
    twice = LlamaBench(repetitions=2)
    pp = Point(name="pp", llama_bench=twice, prompt_tokens=64, tokens=0, metric="prefill_tps")
    tg = Point(name="tg", llama_bench=twice, tokens=16, depth=128)

    result, samples = valid_samples(fork, (pp, tg), flags={"rtr": True, "ot": ("a=CPU", "b=CPU")})

    assert [len(samples[name]) for name in ("pp", "tg")] == [2, 2]
    assert [figure(p.metric, samples[p.name]) for p in (pp, tg)] == pytest.approx([1000, 1000])
    assert "--run-time-repack 1 --override-tensor a=CPU,b=CPU" in " ".join(result.setting.command)
    with pytest.raises(PaddockError, match="only decoding at a depth"):
        attempt(fork, points=[pp.model_copy(update={"depth": 128})])


@pytest.mark.parametrize(("baseline", "challenger"), [("up", "fork"), ("fork", "up")])
def test_either_takes_the_others_record_unless_its_output_is_wrong(lab, baseline, challenger):
    fork = stand_in_fork.install(lab.folder / "fork")
    report = lab.run(f"""
        builds: {{up: {{bin: {lab.bin}}}, fork: {{bin: {fork}}}}}
        baseline: old
        configs:
          old: {{build: {baseline}, env: {{STAND_IN_TPS: 2000}}}}
          new: {{build: {challenger}, env: {{STAND_IN_TPS: 4000}}}}
          wrong: {{build: {challenger}, env: {{STAND_IN_TPS: 8000, STAND_IN_WRONG_ON: e}}}}
    """)
    assert [record.config for record in lab.records()] == ["new"], verdicts(report)
    assert result_of(report, "new").quality.kl < 1e-4
    assert "output" in result_of(report, "wrong").reason


def test_the_load_log_shows_where_the_weights_went():
    cards = [SyntheticCard(index=index).device for index in range(2)]
    pin = Pin(env={}, names=("CUDA0", "CUDA1"))

    def load(device, *places):
        lines = [f"{device}: using device {device} - 900 MiB free", "offloaded 3/3 layers to GPU"]
        lines += [f"llm_load_tensors: {place:>10} buffer size = 400.00 MiB" for place in places]
        return "\n".join([*lines, "init:  CUDA_Host  output buffer size = 9.00 MiB"])

    both = load("CUDA0", "CPU", "CUDA0", "CUDA1")
    assert check_offload(both, pin, cards, None) is None
    assert [*read_placement(both, pin, cards, 800 * MIB).card_bytes.values()] == [400 * MIB] * 2
    assert not read_placement(load("CUDA0", "CUDA_Split"), pin, cards, 800 * MIB).on_host
    assert check_offload(load("CPU", "CPU"), pin, cards, None).kind == "not_offloaded"
    assert check_offload(load("CUDA2", "CUDA2"), pin, cards, None).kind == "wrong_card"


def test_every_end_token_is_banned_for_one_request_and_no_other_bias_is_lost():
    log = "EOG token = 0 'a'\nEOG token = 2 'b'\nCPU KV buffer size\nEOG token = 9 'a drafter'"
    ends, bans = end_tokens_in(log), [[0, False], [2, False]]
    props = {"default_generation_settings": {"logit_bias": [[7, 1.5], [8, None]]}}

    def biases(**body):
        return with_own_biases(body, ends, props).get("logit_bias")

    assert biases(ignore_eos=False) == [[7, 1.5], [8, False]]
    assert biases(ignore_eos=True) == [[7, 1.5], [8, False], *bans]
    assert biases(ignore_eos=True, logit_bias=[[5, 1]]) == [[5, 1], *bans]
    assert biases(ignore_eos=True, logit_bias={"5": 1}) == {"5": 1, "0": False, "2": False}


def streamed(*pieces):
    events = [
        {
            "choices": [{"text": text, "logprobs": {"content": [listed]}}],
            "timings": {"predicted_n": number},
        }
        for number, token, text in pieces
        for own in [{"id": token, "logprob": -1}]
        for listed in [own | {"bytes": [*text.encode()], "top_logprobs": [own]}]
    ]
    events.append({"choices": [{"text": "", "finish_reason": "length"}]})
    return b"".join(b"data: %s\n\n" % json.dumps(event).encode() for event in events)


@pytest.mark.parametrize(
    ("tokenized", "ids", "listed"),
    [
        ([20, 21], (1, 20, 21, 3), [True, False, True, True]),
        # The model wrote that character in another way than the tokenizer would.
        ([22], (1,), [True]),
        ([19, 20, 21], (1,), [True]),
    ],
)
def test_a_token_inside_a_character_is_filled_in_only_where_that_adds_up(tokenized, ids, listed):
    body = streamed((1, 1, "a"), (3, 21, "é"), (4, 3, "b"))
    reply = read_text_completion(body, lambda _: tokenized, with_probabilities=True)
    assert (reply.text, reply.token_ids, [*map(bool, reply.likeliest)]) == ("aéb", ids, listed)
    with pytest.raises(ServerFailure, match="ended before its last event"):
        read_text_completion(body.rpartition(b"data")[0], list, with_probabilities=True)


def test_probabilities_are_rescaled_only_for_a_build_that_needs_it():
    def listed(*probabilities, of=1.0):
        return tuple((token, math.log(p / of)) for token, p in enumerate(probabilities))

    assert not counts_the_rest_twice(listed(0.5), listed(0.5, 0.3))
    assert counts_the_rest_twice(listed(0.5, of=1.5), listed(0.5, 0.3, of=1.2))
    mended = [math.exp(logprob) for _, logprob in rescaled(listed(0.5, 0.3, of=1.2))]
    assert mended == pytest.approx([0.5, 0.3], rel=1e-4)


def test_a_warm_up_begins_as_the_timed_prompts_do():
    prompt, timed = [1, 2, 3, 4, 5], [1, 2, 8, 9]
    assert of_length(8, prompt, [0], timed) == [1, 2, 0, 0, 0, 3, 4, 5]
    assert of_length(4, prompt, [0], timed) == [1, 2, 4, 5]
    assert of_length(1, prompt, [0], timed) == [5]
