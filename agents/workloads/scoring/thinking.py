"""The marks that models put around a thought, and a reply without its thought."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Marks:
    opening: str
    closing: str
    """The answer follows it."""
    end_of_message: str = ""
    """Where a thought is a message of its own: what ends that, and what begins the next."""
    next_message: str = ""
    has_budget: bool = True
    """Whether llama-server applies `reasoning-budget` to such a thought."""

    @property
    def ending(self) -> str:
        """All that lies between a thought and its answer."""
        return self.end_of_message + self.next_message + self.closing


# As in llama.cpp's chat templates and their parsers.
MARKS = (
    Marks("<seed:think>", "</seed:think>"),
    Marks("<mm:think>", "</mm:think>"),  # MiniMax M3
    Marks("<think:opensource>", "</think:opensource>"),  # Hunyuan 3
    *(Marks(f"<ifm|think{pace}>", f"</ifm|think{pace}>") for pace in ("", "_fast", "_faster")),
    Marks("[THINK]", "[/THINK]"),  # Mistral
    Marks("<|START_THINKING|>", "<|END_THINKING|>"),  # Cohere
    Marks("<|open|>think<|sep|>", "<|close|>think<|sep|>"),  # Kimi K3
    Marks("◁think▷", "◁/think▷"),  # Kimi VL and Dev
    Marks("<|inner_prefix|>", "<|inner_suffix|>"),  # Apertus
    Marks("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),  # Apriel
    Marks("<|channel>thought", "<channel|>"),  # Gemma 4
    Marks(  # gpt-oss
        "<|channel|>analysis<|message|>",
        "<|channel|>final<|message|>",
        "<|end|>",
        "<|start|>assistant",
    ),
    Marks("<|content_thinking|>", "<|content_text|>", "<|end_message|>", "<|message_model|>"),
    Marks("<|think|>", "<|content|>", "<|end|>", "<|begin|>assistant"),  # Solar
    Marks(  # Muse
        "to=self<|message|>",
        "to=user<|message|>",
        "<|eom|>",
        "<|start|>assistant ",
        has_budget=False,
    ),
    Marks("<think>", "</think>"),
)

# Many are control tokens, which /completion leaves out of its text unless it is given their names.
MARK_TOKENS = tuple(
    dict.fromkeys(
        token
        for marks in MARKS
        for token in re.findall(r"<[^<>]+>|\[[^][]+\]|◁.+▷", marks.opening + marks.closing)
    )
)


def without_thinking(reply: str) -> str:
    """Templates often open the thought themselves. One that was cut off leaves no answer."""
    for marks in MARKS:
        reply = reply.rpartition(marks.closing)[2].partition(marks.opening)[0]
    return reply


def opened_by(prompt: str) -> Marks | None:
    """The thought that a chat template ends in. Its reply does not show that it thinks."""
    return next((marks for marks in MARKS if prompt.rstrip().endswith(marks.opening)), None)


def thought_left_open(prompt: str) -> str:
    return marks.opening if (marks := opened_by(prompt)) else ""


def empty_thought(prompt: str, reply: str) -> str:
    """What to add to a prompt for an answer at once, going by its reply. Nothing if it has none."""
    if marks := opened_by(prompt):
        return marks.ending
    for marks in MARKS:
        before, opening, _ = reply.partition(marks.opening)
        if opening and not before.strip():
            return before + opening + marks.ending
    return ""
