"""Small checked tasks, model-written, that show whether a config still produces sense.

A config fails when it passes fewer than the baseline, so each task is far too easy for a rounding
difference to flip it. No prompt holds its own answer, so an echo passes nothing.
"""

import re
from dataclasses import dataclass

# An unclosed block is all thought. Some templates open the block in the prompt.
_THOUGHT = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)


@dataclass(frozen=True)
class CanaryTask:
    name: str
    prompt: str
    answer: str
    """A pattern for whole words, sought in the reply's lower-case words joined by single spaces."""
    max_tokens: int = 24
    """Room for a sentence that restates the question first."""

    def passes(self, reply: str) -> bool:
        words = re.findall(r"[^\W_]+", _THOUGHT.sub("", reply).lower())
        return re.search(rf"\b(?:{self.answer})\b", " ".join(words)) is not None


TASKS = (
    CanaryTask("capital", "What is the capital of France?", "paris"),
    CanaryTask("sum", "What is 10 + 10?", "20|twenty"),
    CanaryTask("opposite", "What is the opposite of hot?", "cold"),
    CanaryTask("planet", "Which is the largest planet in the solar system?", "jupiter"),
    CanaryTask("formula", "What is the chemical formula of water?", "h ?[2₂] ?o"),
    CanaryTask("counting", "Count from 1 to 5, separated by commas.", "2 3 4|two three four"),
    CanaryTask("weekdays", "Which day comes after Monday?", "tuesday"),
)
