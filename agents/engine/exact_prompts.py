"""Prompts as token ids, cut to an exact length with the server's own tokenizer."""

from collections.abc import Callable

from agents.engine.client import Client
from agents.engine.failures import ServerFailure
from agents.protocol.config import Point
from agents.workloads.requests import Request
from agents.workloads.seeded_text import prose, task

# Stands for the user's turn while the chat template is taken apart.
_MARK = "PADDOCKTURN"
# Enough for the usual tokenizers at the first try.
_CHARACTERS_PER_TOKEN = 5
# No tokenizer packs text this tightly.
_MOST_CHARACTERS_PER_TOKEN = 40
# At each end of a template's opening: enough for the marks around its system prompt.
_KEPT_TOKENS = 16


class ExactPrompts:
    """The template's opening, filler up to the depth, the prompt, and the template's close.

    A round's filler is one text, so each depth begins with the whole of every smaller one.
    """

    def __init__(
        self, client: Client, chat_prompt: Callable[[str, Point], str] | None = None
    ) -> None:
        self._client = client
        self._chat_prompt = chat_prompt or (lambda text, at: client.chat_prompt(text, at.thinking))
        self._texts: dict[str, list[int]] = {}

    def tokens_of(self, request: Request) -> list[int]:
        point, tokenize = request.point, self._client.tokenize
        opening, found, close = self._chat_prompt(_MARK, point).partition(_MARK)
        if not found:
            raise ServerFailure(
                "bad_reply", "The chat template leaves out the user's turn. Set chat-template."
            )
        start = tokenize(opening, begins_prompt=True)
        # Some templates bring a system prompt that is longer than the whole request.
        if (
            point.prompt_tokens is not None
            and len(start) > max(point.depth, 2 * _KEPT_TOKENS)
            and len(start) + len(tokenize(close)) > point.depth + point.prompt_tokens
        ):
            start = start[:_KEPT_TOKENS] + start[-_KEPT_TOKENS:]
        start += self.text(f"filler/{request.round_number}", point.depth - len(start))
        if point.prompt_tokens is None:
            return start + tokenize(f"\n\n{request.prompt.text}{close}")
        asked = request.prompt.text if point.suite else task(request.prompt.text)
        end = tokenize(f"\n\n{asked}{close}")
        room = point.depth + point.prompt_tokens - len(start) - len(end)
        if room < 0:
            # Too short for the task as well; the model will carry on with the text.
            end = tokenize(close)
            room = point.depth + point.prompt_tokens - len(start) - len(end)
        if room < 0:
            raise ServerFailure(
                "bad_flag",
                f'Workload "{point.name}" asks for {point.prompt_tokens} prompt tokens, and the '
                f"chat template alone takes {point.prompt_tokens - room}. Raise prompt_tokens.",
            )
        return start + self.text(request.prompt.text, room) + end

    def text(self, seed: str, tokens: int) -> list[int]:
        per_token = _CHARACTERS_PER_TOKEN
        # The last token of a text may be another in a longer one, so it is never used.
        while tokens > 0 and len(self._texts.get(seed, ())) <= tokens:
            if per_token > _MOST_CHARACTERS_PER_TOKEN:
                raise ServerFailure("bad_reply", "The server's /tokenize gave too few tokens.")
            self._texts[seed] = self._client.tokenize(prose(seed, tokens * per_token))
            per_token *= 2
        return self._texts[seed][:tokens] if tokens > 0 else []
