"""What is said to one loaded server: a warm-up, the timed requests, and the untimed ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from threading import Barrier
from typing import cast

from pydantic import JsonValue

from agents.engine.client import Client, Stream
from agents.engine.dialect import Dialect
from agents.engine.exact_prompts import ExactPrompts
from agents.engine.failures import ServerFailure
from agents.engine.output_check import OutputCheck
from agents.engine.replies import LOG_GAP, Completion, read_completion, verify_steps_logged
from agents.engine.thought_budget import ThoughtBudget
from agents.engine.warm_up import PADDING, WARM_UP_TOKENS, of_length, rehearsals
from agents.protocol.attempt import Answer, CanaryAnswer, Sample, Transcript
from agents.protocol.config import Config
from agents.protocol.sizes import shares_cache
from agents.protocol.speculation import speculates
from agents.workloads.canary import TASKS
from agents.workloads.repetition import copied_share, ends_in_a_loop
from agents.workloads.requests import Request, Wave
from agents.workloads.scoring.thinking import MARK_TOKENS, empty_thought, thought_left_open
from agents.workloads.suites import WARM_UP_PROMPT

# Any ordinary token: no chat template begins with it.
_UNRELATED_TOKEN = 100
# The chosen token and four rivals: a near-tie can be among three, and one may be banned.
_CANDIDATES = 5
# If one thread never comes, the others must not wait for ever.
_GATHER_S = 60
# A few tokens, and the longest draft of them.
_ROOM_FOR_A_REPLY = 96

Body = dict[str, JsonValue]
_SHOW_MARKS: Body = {"preserved_tokens": [*MARK_TOKENS]}


class Conversation:
    def __init__(
        self,
        client: Client,
        config: Config,
        dialect: Dialect,
        slots: int,
        server_start: int,
        began: float,
        on_card: bool = True,
    ) -> None:
        self._client = client
        self.output_check = OutputCheck(client, config, slots)
        self._config = config
        self._slots = slots
        self._server_start = server_start
        self._began = began
        self._on_card = on_card
        self._budget = ThoughtBudget(client, config, dialect, self._complete)
        self._exact = ExactPrompts(client, self._budget.chat_prompt)
        # Builds from before --spec-type don't speculate for a request that refuses the cache.
        self._needs_cache = speculates(config) and not dialect.has("spec-type")
        self._drafters_filler: JsonValue = None
        self._request_index: dict[float, int] = {}

    def warm_up(self, waves: Sequence[Wave]) -> None:
        """The waves are one point's."""
        if not waves:
            # A server says whether it speculates only once it has had a request.
            self._complete(self._client.chat_prompt(WARM_UP_PROMPT, None), {"n_predict": 1})
            return
        point = waves[0][0].point
        self._budget.check(point)
        for bodies in self.warm_up_requests(waves):
            if bodies[0]["cache_prompt"]:
                self._prepare_cache(bodies, point.depth)
            for stream in self._send_together(bodies):
                read_completion(stream.chunks)

    def warm_up_requests(self, waves: Sequence[Wave]) -> Iterator[list[Body]]:
        first, tokenize = waves[0][0], self._client.tokenize
        point, timed = first.point, self._body_of(first)
        lengths = [
            tuple(len(self._tokens_of(request)) - point.depth for request in wave[: self._slots])
            for wave in waves
        ]
        tokens = self._tokens_of(first)
        filler, asked = tokens[: point.depth], tokens[point.depth :]
        prompt = tokenize(self._budget.chat_prompt(WARM_UP_PROMPT, point), begins_prompt=True)
        padding = tokenize(PADDING)
        for each in rehearsals(self._config, point, lengths, on_card=self._on_card):
            start = filler if each.at_depth else []
            fields = timed if each.at_depth else {"temperature": 0, "cache_prompt": False}
            yield [
                {**fields, "n_predict": each.tokens, "prompt": [*start, *own]}
                for own in (of_length(length, prompt, padding, asked) for length in each.lengths)
            ]

    def switches_thinking(self) -> bool:
        on, off = (self._client.chat_prompt(WARM_UP_PROMPT, each) for each in (True, False))
        return on != off

    def measure(
        self, wave: Wave, number: int, guarded: Callable[[], AbstractContextManager[object]]
    ) -> list[Sample]:
        bodies = self._made_ready(wave)
        together = wave[0].point.concurrency > 1
        # The server counts steps for all slots together.
        steps_before = None if together else self._verify_steps_total()
        with guarded():
            streams = self._send_together(bodies)
        steps = None
        if steps_before is not None and (after := self._verify_steps_total()) is not None:
            steps = after - steps_before
        samples = [
            self._sample(request, body, stream, steps, number if together else None)
            for request, body, stream in zip(wave, bodies, streams, strict=True)
        ]
        if not together:
            self._request_index[samples[0].started_s] = self._client.completions_sent - 1
        return samples

    def with_logged_steps(self, samples: Sequence[Sample], final_log: str) -> list[Sample]:
        """Fill in this server's verification steps, for a build that gives them only in its log."""
        logged = verify_steps_logged(final_log)
        if len(logged) != self._client.completions_sent and LOG_GAP not in final_log:
            return list(samples)
        steps = {at_s: logged[i] for at_s, i in self._request_index.items() if i < len(logged)}
        return [
            _with_steps(sample, steps.get(sample.started_s))
            if sample.verify_steps is None and sample.drafted_tokens
            else sample
            for sample in samples
        ]

    def fill_context(self) -> None:
        """Drivers' pools and some buffers grow with the depth, so a load proves too little."""
        slot_tokens = self._client.context_tokens()
        if not slot_tokens:
            raise ServerFailure("bad_reply", "The server does not say how long its context is.")
        is_shared = shares_cache(self._config.flags)
        text = self._exact.text("filling", slot_tokens - _ROOM_FOR_A_REPLY)
        fields: Body = {"cache_prompt": True, "return_progress": True, "ignore_eos": True}
        for slot in range(1 if is_shared else self._slots):
            # Each slot's text is its own, so that none is copied from another.
            prompt: list[JsonValue] = [*text[slot:], *text[:slot]]
            self._complete(prompt, fields | {"id_slot": slot, "n_predict": WARM_UP_TOKENS})

    def run_canary(self, repeats: int) -> list[CanaryAnswer]:
        """A model that thinks whatever it is told gets a thought that is already over."""
        answers = []
        thought = ""
        for task in TASKS * repeats:
            prompt = self._client.chat_prompt(task.prompt, thinking=False)
            fields = _SHOW_MARKS | {"n_predict": task.max_tokens, "temperature": 0}
            thought = thought or empty_thought(prompt, "")
            reply = self._complete(prompt + thought, fields).text
            if not thought and (thought := empty_thought(prompt, reply)):
                reply = self._complete(prompt + thought, fields).text
            answers.append(CanaryAnswer(task=task.name, passed=task.passes(reply), reply=reply))
        return answers

    def transcribe(self, request: Request) -> Transcript:
        [body] = self._made_ready([request])
        # Under speculation some builds make probabilities up, and asking may change the path that
        # is being checked.
        body["n_probs"] = 0 if speculates(self._config) else _CANDIDATES
        body["post_sampling_probs"] = False
        reply = self._client.transcribe(body, request.point.tokens)
        return Transcript(
            point=request.point.name,
            problem_id=request.prompt.problem_id,
            prompt_class=request.prompt.kind,
            prompt_sha256=request.prompt_sha256,
            text=reply.text,
            token_ids=reply.token_ids,
            rivals=reply.rivals,
        )

    def answer(self, request: Request) -> Answer:
        """Not yet scored: that waits until the server is gone."""
        [body] = self._made_ready([request])
        reply = self._client.complete(_SHOW_MARKS | body)
        text, written = reply.text, self._tokens_written(reply)
        if not reply.finished:
            # Unmarked, a thought that was cut off would be scored by its last number.
            prompt = self._budget.chat_prompt(request.prompt.text, request.point)
            text = thought_left_open(prompt) + text
        return Answer(
            point=request.point.name,
            problem_id=request.prompt.problem_id or "",
            prompt_class=request.prompt.kind,
            prompt_sha256=request.prompt_sha256,
            correct=None,
            output_tokens=reply.timings.predicted_n,
            finished=reply.finished,
            copied_share=self._copied_share(body, written),
            looped=not reply.finished and ends_in_a_loop(written),
            text=text,
        )

    def _made_ready(self, wave: Wave) -> list[Body]:
        bodies = [self._body_of(request) for request in wave]
        self._prepare_cache(bodies, wave[0].point.depth)
        return bodies

    def _prepare_cache(self, bodies: Sequence[Body], depth: int) -> None:
        """So that it holds their depth and nothing more."""
        if depth:
            [body] = bodies
            assert isinstance(body["prompt"], list)
            self._prime(body["prompt"][:depth])
        elif self._needs_cache:
            for slot in range(self._slots):
                self._complete([_UNRELATED_TOKEN], {"n_predict": 1, "id_slot": slot})

    def _body_of(self, request: Request) -> Body:
        fields = request.fields(self._config) | self._budget.fields(request.point)
        return fields | self._prompt_of(request)

    def _tokens_of(self, request: Request) -> list[int]:
        prompt = self._prompt_of(request)["prompt"]
        if isinstance(prompt, str):
            return self._client.tokenize(prompt, begins_prompt=True)
        return cast(list[int], prompt)

    def _prompt_of(self, request: Request) -> Body:
        point = request.point
        if point.depth:
            return {"prompt": [*self._exact.tokens_of(request)], "cache_prompt": True, "id_slot": 0}
        if point.prompt_tokens:
            return {"prompt": [*self._exact.tokens_of(request)], "cache_prompt": self._needs_cache}
        prompt = self._budget.chat_prompt(request.prompt.text, point)
        return {"prompt": prompt, "cache_prompt": self._needs_cache}

    def _prime(self, filler: JsonValue) -> None:
        """Only what the cache lacks is computed. The token that is sampled never enters it."""
        # Progress events keep a long prefill from looking like a hang.
        fields: Body = {"cache_prompt": True, "id_slot": 0, "return_progress": True}
        fields |= {"temperature": 0, "ignore_eos": True}
        if self._config.draft and filler != self._drafters_filler:
            # An older build's drafter reads the context only when it first drafts, which would
            # put the whole depth's prefill inside the timed decode.
            self._complete(filler, fields | {"n_predict": WARM_UP_TOKENS})
            self._drafters_filler = filler
        self._complete(filler, fields | {"n_predict": 1})

    def _sample(
        self, request: Request, body: Body, stream: Stream, steps: int | None, wave: int | None
    ) -> Sample:
        reply = read_completion(stream.chunks)
        written = self._tokens_written(reply)
        sample = Sample(
            prompt_class=request.prompt.kind,
            prompt_sha256=request.prompt_sha256,
            problem_id=request.prompt.problem_id,
            seed=request.seed,
            server_start=self._server_start,
            wave=wave,
            started_s=stream.sent_at - self._began,
            prompt_tokens=reply.timings.prompt_n,
            cached_tokens=reply.cached_tokens,
            prompt_ms=reply.timings.prompt_ms,
            output_tokens=reply.timings.predicted_n,
            decode_ms=reply.timings.predicted_ms,
            drafted_tokens=reply.timings.draft_n,
            accepted_tokens=reply.timings.draft_n_accepted,
            stop_type=reply.stop_type,
            truncated=reply.truncated,
            ttft_ms=reply.ttft_ms,
            last_token_ms=reply.last_token_ms,
            wall_ms=reply.wall_ms,
            copied_share=self._copied_share(body, written),
            looped=not reply.finished and ends_in_a_loop(written),
            text=reply.text,
            token_ids=reply.token_ids,
            timings=reply.raw_timings,
        )
        return _with_steps(sample, steps)

    def _tokens_written(self, reply: Completion) -> Sequence[int]:
        """Without ids, its text is tokenized: near enough to see repeats, but not to be stored."""
        return reply.token_ids or self._client.tokenize(reply.text)

    def _copied_share(self, body: Body, written: Sequence[int]) -> float | None:
        prompt = body["prompt"]
        tokens = self._client.tokenize(prompt) if isinstance(prompt, str) else prompt
        return copied_share(cast(list[int], tokens), written)

    def _verify_steps_total(self) -> int | None:
        return self._client.verify_steps_total() if speculates(self._config) else None

    def _send_together(self, bodies: Sequence[Body]) -> list[Stream]:
        if len(bodies) == 1:
            return [self._client.stream(bodies[0])]
        start = Barrier(len(bodies), timeout=_GATHER_S)
        with ThreadPoolExecutor(len(bodies), "request") as pool:
            return list(pool.map(lambda body: self._client.stream(body, start), bodies))

    def _complete(self, prompt: JsonValue, fields: Mapping[str, JsonValue]) -> Completion:
        return self._client.complete(
            {"cache_prompt": self._needs_cache, **fields, "prompt": prompt}
        )


def _with_steps(sample: Sample, steps: int | None) -> Sample:
    """Each step drafts at least one token, so any other count is not this request's."""
    possible = steps is not None and 0 <= steps <= (sample.drafted_tokens or 0)
    return sample.model_copy(update={"verify_steps": steps}) if possible else sample
