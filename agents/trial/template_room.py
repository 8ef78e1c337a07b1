"""Room for a chat template that is longer than a context allows for.

Only a loaded server can tell a template's length. A context that holds its requests stays as it
is, since its size bears on the figures.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from agents.engine.client import Client
from agents.protocol.config import Point, Prepared
from agents.protocol.orders import Trial
from agents.protocol.sizes import slots_for, whole_number
from agents.system.frozen import content_hash
from agents.trial.server_starts import ServerStart
from agents.workloads.canary import TASKS
from agents.workloads.checked import candidates
from agents.workloads.selection import all_prompts
from agents.workloads.suites import WARM_UP_PROMPT

# Half of what every context keeps for a template and a built-in prompt.
_SURE_TO_FIT_TOKENS = 512
# Text is not tokenized in a template quite as it is alone, and a slot is full one token early.
_SLACK_TOKENS = 8
_WARM_UP = Point(name="warm-up", prompts=(WARM_UP_PROMPT,), tokens=1)
_CANARY = Point(
    name="canary",
    prompts=tuple(task.prompt for task in TASKS),
    tokens=max(task.max_tokens for task in TASKS),
    thinking=False,
)


class _Lengths(NamedTuple):
    template: int = 0
    longest_request: int = 0
    """With its depth and its reply. 0 if it is sure to fit."""


# By content hash, so never stale: only a config's first trial loads a server that is too small.
_known: dict[str, _Lengths] = {}


class Outgrown(Exception):
    """The server that has just loaded is too small. `starts_for` now gives larger ones."""


class TemplateRoom:
    def __init__(self, trial: Trial, prepared: Prepared) -> None:
        self._trial = trial
        self._parts = content_hash([trial.config.model_dump_json(), prepared.model_dump_json()])

    def starts_for(self, start: ServerStart) -> list[ServerStart]:
        """By what is known so far. Untimed work never makes a timed server larger."""
        timed = self._grown(start, self._own_points(start))
        grown = self._grown(timed, self._untimed_points(start))
        if grown == timed or not (start.waves or start.output_tasks):
            return [grown]
        alone = ServerStart(slots_for(self._trial.config, 1), self._trial.context_tokens)
        alone = replace(alone, untimed=True)
        return [replace(timed, untimed=False), self._grown(alone, self._untimed_points(alone))]

    def check(self, start: ServerStart, client: Client) -> None:
        """Before any request is sent."""
        if whole_number(self._trial.config.flags, "ctx-size") is not None:
            return
        for point in (*self._own_points(start), *self._untimed_points(start)):
            if (key := self._key(point)) not in _known:
                _known[key] = _lengths(point, client)
        if self.starts_for(start) != [start]:
            raise Outgrown

    def _grown(self, start: ServerStart, points: Sequence[Point]) -> ServerStart:
        known = [_known.get(self._key(point), _Lengths()) for point in points]
        slot = start.context_tokens // start.slots
        lacking = [each for each in known if each.longest_request > slot]
        more = max((max(x.template, x.longest_request - slot) for x in lacking), default=0)
        extra = -(-more // 1024) * 1024
        return replace(start, context_tokens=start.context_tokens + extra * start.slots)

    def _own_points(self, start: ServerStart) -> list[Point]:
        checked = (self._trial.output_tasks[number].point for number in start.output_tasks)
        points = [*(wave[0].point for wave in start.waves[:1]), *checked]
        # Seeded text is cut to its length, template and all, and llama-bench has no template.
        return [point for point in points if not (point.prompt_tokens or point.llama_bench)]

    def _untimed_points(self, start: ServerStart) -> list[Point]:
        if not start.untimed:
            return []
        trial = self._trial
        points = [_WARM_UP] * (not start.waves) + [_CANARY] * bool(trial.canary_repeats)
        for point in (p for p in trial.points if not (p.prompt_tokens or p.llama_bench)):
            points += [point] * (point.name in trial.transcribe_at)
            if point.name in trial.score_at:
                tokens = point.score_tokens or point.tokens
                points.append(point.model_copy(update={"tokens": tokens}))
        return points

    def _key(self, point: Point) -> str:
        return content_hash([self._parts, point.model_dump_json()])


def _lengths(point: Point, client: Client) -> _Lengths:
    """Over the prompts of every round, so that all of a point's trials get one context."""
    template = len(client.tokenize(client.chat_prompt(".", point.thinking), begins_prompt=True))
    if template <= _SURE_TO_FIT_TOKENS:
        return _Lengths(template)
    prompts = [*all_prompts(point), *(request.prompt for request in candidates(point, None))]
    prompt = max(len(client.tokenize(text)) for text in {each.text for each in prompts})
    return _Lengths(template, max(template, point.depth) + prompt + point.tokens + _SLACK_TOKENS)
