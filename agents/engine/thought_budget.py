"""`reasoning-budget` on /completion.

llama-server applies that flag only to chat requests, by adding fields that name the model's thought
marks. Here they are added in the same way.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from pydantic import JsonValue

from agents.engine.client import Client
from agents.engine.dialect import Dialect
from agents.engine.failures import ServerFailure
from agents.engine.replies import Completion
from agents.protocol.config import Config, Point
from agents.protocol.flags import settings_of
from agents.protocol.sizes import whole_number
from agents.workloads.scoring.thinking import MARKS, Marks, opened_by

Body = dict[str, JsonValue]
_ANY_TEXT = "Hello"
_CONSTRAINTS = {"grammar", "grammar-file", "json-schema", "json-schema-file", "logit-bias"}
# Newer builds refuse an infinite bias beside a grammar. This one bans a token as surely.
_BANNED = -1e9
_SIGNS_OF_THOUGHT = re.compile(r"reasoning_content|enable_thinking|\.(thinking|reasoning)\b")
_WAY_OUT = "Remove reasoning-budget, or set the workload's thinking: off."


class ThoughtBudget:
    def __init__(
        self,
        client: Client,
        config: Config,
        dialect: Dialect,
        complete: Callable[[JsonValue, Body], Completion],
    ) -> None:
        self._client = client
        self._complete = complete
        self._settings = settings_of(config.flags)
        option = dialect.find("reasoning-budget")
        # Older builds take only 0, which they pass to the chat template.
        counts = option and "N>0" in option.description and self._settings.get("jinja") is not False
        self._tokens = whole_number(config.flags, "reasoning-budget") if counts else None

    def chat_prompt(self, text: str, point: Point) -> str:
        """Without the opening of a thought, if the model has to write that itself."""
        prompt = self._client.chat_prompt(text, point.thinking)
        if self._can_run_out(point) and (marks := opened_by(prompt)):
            return prompt.rstrip().removesuffix(marks.opening)
        return prompt

    def fields(self, point: Point) -> Body:
        if self._tokens is None:
            return {}
        opened = opened_by(self._client.chat_prompt(_ANY_TEXT, point.thinking))
        if not (marks := opened or self._templates_marks):
            self._check_does_not_think(point)
            return {}
        if not marks.has_budget:
            return {}
        fields = _budget(self._tokens, marks)
        if opened and self._can_run_out(point):
            if _CONSTRAINTS & {
                *self._settings,
                *(name.replace("_", "-") for name in point.request),
            }:
                raise ServerFailure(
                    "bad_flag",
                    "Paddock can't apply reasoning-budget beside a grammar or a logit bias when "
                    f"the chat template opens the thought. {_WAY_OUT}",
                )
            fields |= self._beginning_with(marks)
            if point.ignore_eos:
                bias: JsonValue = [[token, _BANNED] for token in self._end_tokens]
                fields |= {"ignore_eos": False, "logit_bias": bias}
        return {name: value for name, value in fields.items() if name not in point.request}

    def check(self, point: Point) -> None:
        """A server ignores fields that it does not know, so see it end one thought."""
        if not (self._can_run_out(point) and self.fields(point)):
            return
        marks = opened_by(self._client.chat_prompt(_ANY_TEXT, point.thinking))
        marks = marks or self._templates_marks
        assert marks
        expected = [*self._client.tokenize(marks.opening), *self._client.tokenize(_end(marks))]
        fields: Body = {"n_predict": len(expected), "temperature": 0}
        fields |= _budget(0, marks) | self._beginning_with(marks)
        if [*self._token_ids(self.chat_prompt(_ANY_TEXT, point), fields)] != expected:
            raise ServerFailure(
                "bad_flag",
                "This build does not apply reasoning-budget to /completion, which Paddock "
                "measures. Remove reasoning-budget, or use a newer build.",
            )

    def _token_ids(self, prompt: str, fields: Body) -> tuple[int, ...]:
        if self._client.streams_token_ids:
            return self._complete(prompt, fields).token_ids
        body = {**fields, "prompt": prompt, "cache_prompt": False}
        return self._client.transcribe(body, tokens=0).token_ids

    def _can_run_out(self, point: Point) -> bool:
        return self._tokens is not None and self._tokens < point.tokens

    def _beginning_with(self, marks: Marks) -> Body:
        """The server counts only from an opening that it has generated itself."""
        tokens = " ".join(f"<[{token}]>" for token in self._client.tokenize(marks.opening))
        return {"grammar": f"root ::= {tokens} .*"}

    @cached_property
    def _end_tokens(self) -> tuple[int, ...]:
        """Those that `ignore_eos` bans."""
        prompt = self._client.chat_prompt(_ANY_TEXT, None)
        return self._complete(prompt, {"n_predict": 1, "ignore_eos": True}).biased_tokens

    @cached_property
    def _template(self) -> str:
        """With a prompt that it gave, since some put their marks together from parts."""
        return (self._client.chat_template() or "") + self._client.chat_prompt(_ANY_TEXT, None)

    @cached_property
    def _templates_marks(self) -> Marks | None:
        named = (m for m in MARKS if m.opening in self._template or m.closing in self._template)
        return next(named, None)

    def _check_does_not_think(self, point: Point) -> None:
        thinks = point.thinking is not False and _SIGNS_OF_THOUGHT.search(self._template)
        if thinks and self._can_run_out(point):
            raise ServerFailure(
                "bad_flag",
                "Paddock does not know how this chat template marks a thought, so it can't apply "
                f"reasoning-budget. {_WAY_OUT}",
            )


def unsent_message(config: Config) -> Iterator[str]:
    """The flag would change the text, and no lane holds it. A workload's `request` is in one."""
    if settings_of(config.flags).get("reasoning-budget-message"):
        yield (
            "reasoning-budget-message: not applied, since configs of one lane must write the same "
            "text. Put reasoning_budget_message in the workload's request"
        )


def _end(marks: Marks) -> str:
    return marks.end_of_message or marks.closing


def _budget(tokens: int, marks: Marks) -> Body:
    return {
        "reasoning_budget_tokens": tokens,
        "reasoning_budget_start_tag": marks.opening,
        "reasoning_budget_end_tag": _end(marks),
        # Without this field, even an empty one, the server has nothing to force.
        "reasoning_budget_message": "",
    }
