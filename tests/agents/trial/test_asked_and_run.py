"""Warm-ups, servers of each point's own, and settings that don't run as asked. Synthetic models."""

import re
from dataclasses import replace

import pytest

from agents.engine.changed_settings import capped_settings, clamped_settings
from agents.engine.client import Client
from agents.engine.warm_up import rehearsals
from agents.models.header import read_header
from agents.protocol.config import Point
from tests.support.one_trial import SHORT, attempt
from tests.support.samples import config
from tests.support.tiny_drafters import write_tiny_dflash_drafter
from tests.support.tiny_models import write_tiny_model

ONE_THREAD = {"threads": "1"}
SEEDED = Point(name="seeded", prompt_tokens=600, tokens=24, per_round=2)


def ok(lab, points=(SHORT,), flags=None, **fields):
    result = attempt(lab, points=points, flags=ONE_THREAD | (flags or {}), **fields)
    assert result.outcome == "ok", result.reason
    return result


def logged_prefills(log):
    return [int(count) for count in re.findall(r"prompt eval time = .*?/ +(\d+) tokens", log)]


def test_the_warm_up_has_the_timed_length_at_the_timed_depth(real_lab):
    result = ok(real_lab, [SEEDED.model_copy(update={"depth": 300})])
    # Between them, one token is computed again to cut the cache back to the depth.
    assert [count for count in logged_prefills(result.log) if count > 1] == [300, 600, 600, 600]


def test_the_warm_up_has_the_longest_prompts_length_and_none_of_its_words(real_lab, monkeypatch):
    sent, stream = [], Client.stream

    def listen(client, body, start=None):
        prompt = body["prompt"]
        sent.append(client.tokenize(prompt) if isinstance(prompt, str) else prompt)
        return stream(client, body, start)

    monkeypatch.setattr(Client, "stream", listen)
    texts = ("9876543210" * 9, "9876543210" * 30)
    result = ok(real_lab, [Point(name="own", prompts=texts, tokens=4)])

    longest = max(sample.prompt_tokens for sample in result.measurements[0].samples)
    assert logged_prefills(result.log)[-3] == longest
    digits = {token for token in sent[-1] if sent[-1].count(token) == 30}
    assert len(digits) == 10 and not any(digits & set(prompt) for prompt in sent[:-2])


def test_on_a_card_every_width_of_batch_is_seen_before_it_is_timed():
    def lengths(*, on_card, **flags):
        timed = [(70,), (1100,), (600,), (70,), (512,)]
        return [
            r.lengths[0] for r in rehearsals(config(flags=flags), SHORT, timed, on_card=on_card)
        ]

    assert lengths(on_card=False) == [1100]
    assert lengths(on_card=True) == [70, 88, 512, 1100]
    assert lengths(on_card=True, b="64") == [6, 24, 64, 1100]
    assert set(range(2, 9)) < set(lengths(on_card=True, **{"spec-type": "ngram-simple"}))


@pytest.mark.parametrize("kind", ["ngram-cache", "ngram-mod"])
def test_an_n_gram_table_drafts_as_it_would_with_no_warm_up(real_lab, kind, monkeypatch):
    point = Point(name="one", prompt_tokens=1700, tokens=200, per_round=1)

    def drafts():
        [sample] = ok(real_lab, [point], {"spec-type": kind}).measurements[0].samples
        return sample.drafted_tokens, sample.accepted_tokens

    warmed = drafts()
    monkeypatch.setattr("agents.engine.conversation.rehearsals", lambda *_, **__: [])
    assert warmed == drafts() != (None, None)


def test_a_point_has_the_same_server_and_history_whatever_else_the_spec_asks(real_lab):
    def served(points):
        result = ok(real_lab, points)
        [samples] = (m.samples for m in result.measurements if m.point == SEEDED.name)
        start = samples[0].server_start
        log = result.log.split("[a fresh server]")[start]
        return result.setting.commands[start], logged_prefills(log)

    deep = SEEDED.model_copy(update={"name": "deep", "depth": 2500, "per_round": 1})
    assert served([SHORT, deep, SEEDED]) == served([SEEDED])


def test_a_ubatch_above_the_batch_is_told_as_the_server_runs_it(real_lab):
    result = ok(real_lab, flags={"ub": "4096", "c": "8192"})
    [clamped] = result.setting.prepared.clamped
    ran = re.search(r"n_ubatch += (\d+)", result.log)[1]
    assert f"runs 4096 as {ran}, the default batch-size. Raise batch-size" in clamped
    assert any(note.startswith("ubatch-size: ") for note in result.setting.notes)


@pytest.mark.parametrize(
    ("flags", "is_clamped"),
    [
        ({"b": "256", "ub": "512"}, True),
        ({"b": "256"}, False),
        ({"b": "256", "ub": "0"}, False),
        ({"ub": "2048"}, False),
        ({"b": "4096", "ub": "4096"}, False),
    ],
)
def test_only_a_ubatch_that_was_asked_for_counts_as_clamped(flags, is_clamped):
    assert bool(list(clamped_settings(config(flags=flags), None))) is is_clamped


@pytest.mark.parametrize("length", [7, 8])
def test_a_dflash_length_is_clamped_exactly_where_the_server_says_so(real_lab, length):
    draft = write_tiny_dflash_drafter(real_lab.folder / "dflash.gguf").name
    flags = {"spec-type": "draft-dflash", "spec-draft-n-max": str(length)}
    result = ok(real_lab, flags=flags, draft=draft)
    told = re.findall(r"runs \d+ as (\d+)", " ".join(result.setting.prepared.clamped))
    assert told == re.findall(r"clamping to (\d+)", result.log) == ["7"] * (length > 7)


def test_dspark_drafts_its_whole_block(tmp_path):
    dflash = read_header(write_tiny_dflash_drafter(tmp_path / "dflash.gguf"))
    markov = replace(dflash.tensors[0], name="markov_w1.weight")
    dspark = replace(dflash, tensors=(*dflash.tensors, markov))
    asked = [config(flags={"spec-draft-n-max": length}) for length in "89"]
    assert [len(list(clamped_settings(each, dspark))) for each in asked] == [0, 1]


def test_a_context_beyond_the_trained_one_is_shown_as_the_server_caps_it(real_lab):
    write_tiny_model(real_lab.folder / "target.gguf", context=1024)
    result = ok(real_lab, flags={"c": "4096"})
    assert result.setting.context_tokens == 1024
    assert any("the 1,024 tokens that" in note for note in result.setting.notes)


def test_a_batch_beyond_the_context_and_a_draft_beyond_the_mtp_heads_are_shown(tmp_path):
    metadata = {"llama.nextn_predict_layers": 2}
    model = read_header(write_tiny_model(tmp_path / "m.gguf", metadata=metadata))
    flags = {"c": "512", "b": "1024", "spec-type": "draft-mtp", "spec-draft-n-max": "3"}
    notes = " ".join(capped_settings(config(flags=flags), model, None))
    assert re.findall(r"runs? (\d+) as (\d+)", notes) == [("1024", "512"), ("3", "2")]


def test_a_variable_that_the_build_can_not_be_reading_is_named(real_lab):
    env = dict.fromkeys(("LLAMA_GRAPH_REUSE_DISABLE", "LLAMA_GRAPH_REUSE", "OMP_PROC_BIND"), "0")
    notes = ok(real_lab, env=env).setting.notes
    assert [n.partition(":")[0] for n in notes if "nowhere" in n] == ["env LLAMA_GRAPH_REUSE"]


def test_nothing_is_said_of_a_variable_where_the_server_is_a_script(lab):
    assert not any("nowhere" in n for n in ok(lab, env={"UNHEARD_OF": "1"}).setting.notes)
