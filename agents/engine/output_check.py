"""The output check's requests: a reference answers, and a config is led through those answers.

Every request is for token ids, so both sides see the same prompt whatever the template does today.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from pydantic import JsonValue

from agents.engine.client import Client
from agents.engine.exact_prompts import ExactPrompts
from agents.engine.failures import ServerFailure
from agents.engine.replies import Transcription
from agents.protocol.attempt import Agreement, Likeliest, Reference, ReferenceReply, Stretch
from agents.protocol.config import Config, Point, RoundPrompt
from agents.protocol.speculation import speculates
from agents.workloads import checked
from agents.workloads.requests import Request
from agents.workloads.seeded_text import prose

# They hold nearly all of the probability, and the rest counts as one more outcome.
_LISTED_TOKENS = 40
# Narrower batches use the kernels of decoding on some backends, and so round just as it does.
_WIDE_BATCH = 64
_AMPLE_CHARACTERS_PER_TOKEN = 8
# Less than this is lost in a float's rounding. It also keeps one position's figure finite.
_LEAST_PROBABILITY = 1e-6
# Without penalties, the token that is taken is the likeliest, so the two can be held together.
_GREEDY: dict[str, JsonValue] = {
    "temperature": 0,
    "ignore_eos": True,
    "cache_prompt": True,
    "post_sampling_probs": False,
    "stop": [],
    "repeat_penalty": 1,
    "presence_penalty": 0,
    "frequency_penalty": 0,
    "dry_multiplier": 0,
    "xtc_probability": 0,
}


class OutputCheck:
    def __init__(self, client: Client, config: Config, slots: int) -> None:
        self._client = client
        self._config = config
        self._slots = slots

    def reference(self, asked: Point, only: RoundPrompt | None) -> Reference:
        point = checked.served_point(asked)
        replies: list[ReferenceReply] = []
        floors = []
        # llama-bench uses no template, and a long one would not fit in its prompt.
        for prompt in self._prompts(point, only, in_template=not asked.llama_bench):
            replies.append(self._answer(point, prompt, to_the_end=not replies))
            floors.append(self._in_batches(point, replies[-1]))
        if not any(any(each.likeliest) for reply in replies for each in reply.stretches):
            raise ServerFailure("bad_reply", "The server gave no probabilities (n_probs).")
        return Reference(replies=tuple(replies), floor=_joined(floors))

    def agreement(self, point: Point, reference: Reference) -> Agreement:
        """Under concurrency every slot follows a reply at once, so that they share batches."""
        at_once = min(point.concurrency, self._slots)

        def follow(slot: int) -> Agreement:
            replies = reference.replies
            own = replies[slot::at_once] or [replies[slot % len(replies)]]
            return _joined(self._follow(point, reply, slot) for reply in own)

        with ThreadPoolExecutor(at_once, "check") as pool:
            return _joined(pool.map(follow, range(at_once)))

    def _prompts(
        self, point: Point, only: RoundPrompt | None, *, in_template: bool
    ) -> Iterator[tuple[int, ...]]:
        client, exact = self._client, ExactPrompts(self._client)

        def rendered(request: Request) -> list[int]:
            if not in_template:
                tokens = point.depth + (point.prompt_tokens or 0)
                text = prose(request.prompt.text, tokens * _AMPLE_CHARACTERS_PER_TOKEN)
                return client.tokenize(text, begins_prompt=True)[:tokens]
            if point.depth or point.prompt_tokens:
                return exact.tokens_of(request)
            text = client.chat_prompt(request.prompt.text, point.thinking)
            return client.tokenize(text, begins_prompt=True)

        room = (client.context_tokens() or math.inf) - point.tokens
        prompts = (tuple(rendered(request)) for request in checked.candidates(point, only))
        return islice((p for p in prompts if len(p) <= room), checked.prompts_to_check(point))

    def _answer(self, point: Point, prompt: tuple[int, ...], *, to_the_end: bool) -> ReferenceReply:
        self._prime(point, prompt, slot=0)
        tokens: tuple[int, ...] = ()
        stretches = []
        for positions in checked.stretches(point, to_the_end=to_the_end):
            if between := positions.start - len(tokens):
                tokens += self._ask(prompt + tokens, between, slot=0, listed=0).token_ids
            reply = self._ask(prompt + tokens, len(positions), slot=0)
            stretches.append(Stretch(start=len(tokens), likeliest=reply.likeliest))
            tokens += reply.token_ids
        return ReferenceReply(prompt_ids=prompt, token_ids=tokens, stretches=tuple(stretches))

    def _in_batches(self, point: Point, reply: ReferenceReply) -> Agreement:
        """The prompt's end and half of each stretch in one batch, then two tokens at a time."""
        # Going back drops from the cache what was decoded one token at a time.
        kept = max(point.depth, len(reply.prompt_ids) - _WIDE_BATCH, 1)
        self._ask(reply.prompt_ids[:kept], 1, slot=0, listed=0)
        return self._led(reply, 0, lambda positions: positions[len(positions) // 2 :: 2])

    def _follow(self, point: Point, reply: ReferenceReply, slot: int) -> Agreement:
        self._prime(point, reply.prompt_ids, slot)
        led = self._led(reply, slot, lambda positions: positions)
        if not speculates(self._config):
            return led
        return led.model_copy(update={"gaps": tuple(self._drafted(reply, slot))})

    def _led(self, reply: ReferenceReply, slot: int, chosen: Callable[[range], range]) -> Agreement:
        """One token a request. A first token is never drafted, so its probabilities are real."""
        divergences: list[float] = []
        gaps: list[float | None] = []
        for stretch in reply.stretches:
            for at in chosen(stretch.positions):
                if theirs := stretch.likeliest[at - stretch.start]:
                    ours = self._ask(reply.prompt_ids + reply.token_ids[:at], 1, slot)
                    divergences += [divergence(theirs, own) for own in ours.likeliest[:1] if own]
                    gaps += [_gap(theirs, reply.token_ids[at], t) for t in ours.token_ids[:1]]
        return Agreement(divergences=tuple(divergences), gaps=tuple(gaps))

    def _drafted(self, reply: ReferenceReply, slot: int) -> Iterator[float | None]:
        """It decodes by itself, drafts and all, and is put back on the path where it leaves it."""
        for stretch in reply.stretches:
            at, end = stretch.start, stretch.positions.stop
            while at < end:
                prompt = reply.prompt_ids + reply.token_ids[:at]
                if not (taken := self._ask(prompt, end - at, slot, listed=0).token_ids[: end - at]):
                    at += 1
                for token in taken:
                    expected, theirs = reply.token_ids[at], stretch.likeliest[at - stretch.start]
                    at += 1
                    if theirs:
                        yield _gap(theirs, expected, token)
                    if token != expected:
                        break

    def _prime(self, point: Point, prompt: Sequence[int], slot: int) -> None:
        """Streamed with progress, so that a long prefill does not look like a hang."""
        if point.depth:
            fields = {**_GREEDY, "n_predict": 1, "id_slot": slot, "return_progress": True}
            self._client.complete({**fields, "prompt": [*prompt[: point.depth]]})

    def _ask(
        self, prompt: Sequence[int], tokens: int, slot: int, listed: int = _LISTED_TOKENS
    ) -> Transcription:
        fields: dict[str, JsonValue] = {"n_predict": tokens, "n_probs": listed, "id_slot": slot}
        try:
            return self._client.transcribe({**_GREEDY, **fields, "prompt": [*prompt]}, tokens)
        except ServerFailure as failure:
            # b9222 refuses to send a reply that begins inside a character, so that is skipped.
            if "Failed to parse input" not in str(failure):
                raise
            return Transcription("", (), (), ())


def divergence(reference: Likeliest, ours: Likeliest) -> float:
    """KL, in nats, over the reference's tokens, with all the others as one more outcome.

    A token that only the reference lists gets its proportion of what we left unlisted, but no more
    than our least likely token has. Otherwise two lists with nothing in common would agree.
    """
    p = {token: math.exp(logprob) for token, logprob in reference}
    q = {token: math.exp(logprob) for token, logprob in ours}
    shared = p.keys() & q.keys()
    proportion = _rest(q[t] for t in shared) / _rest(p[t] for t in shared)
    least = min(q.values())
    pairs = [(p[t], q[t] if t in shared else min(least, p[t] * proportion)) for t in p]
    pairs.append((_rest(a for a, _ in pairs), _rest(b for _, b in pairs)))
    total = sum(
        a * math.log(a / max(b, _LEAST_PROBABILITY)) for a, b in pairs if a > _LEAST_PROBABILITY
    )
    return max(total, 0.0)


def _rest(probabilities: Iterable[float]) -> float:
    return max(1 - sum(probabilities), _LEAST_PROBABILITY)


def _gap(reference: Likeliest, expected: int, taken: int) -> float | None:
    """For a token that the reference does not list, the least that its gap can be."""
    if taken == expected:
        return None
    listed = dict(reference)
    last = min(listed.values())
    return abs(listed.get(expected, last) - listed.get(taken, last))


def _joined(parts: Iterable[Agreement]) -> Agreement:
    every = list(parts)
    return Agreement(
        divergences=tuple(figure for part in every for figure in part.divergences),
        gaps=tuple(gap for part in every for gap in part.gaps),
    )
