"""Small checked tasks, model-written, that show whether a config still produces sense.

A config fails when it passes fewer than the baseline, so a rounding difference must not flip a
task. No prompt holds its own answer, so an echo passes nothing.
"""

import re
from dataclasses import dataclass

from agents.workloads.scoring.thinking import without_thinking


@dataclass(frozen=True)
class CanaryTask:
    name: str
    prompt: str
    answer: str
    """A pattern for whole words, sought in the reply's lower-case words joined by single spaces."""
    max_tokens: int = 24
    """Room for a sentence that restates the question first."""

    def passes(self, reply: str) -> bool:
        words = re.findall(r"[^\W_]+", without_thinking(reply).lower())
        return re.search(rf"\b(?:{self.answer})\b", " ".join(words)) is not None


# Chosen so that SmolLM2-360M still passes when any near-tied token is flipped. Easy is not enough:
# asked for a capital or a sum, it is a hair's breadth from declining to answer.
TASKS = (
    CanaryTask("opposite", "What is the opposite of hot?", "cold"),
    CanaryTask("plural", "What is the plural of child?", "children"),
    CanaryTask("spelling", "Correct the spelling of this word: elefant", "elephant"),
    CanaryTask("translation", 'Translate "thank you" into Spanish.', "gracias"),
    CanaryTask("acronym", "What does CPU stand for?", "central processing unit"),
    CanaryTask("planet", "Which is the largest planet in the solar system?", "jupiter"),
    CanaryTask("formula", "What is the chemical formula of water?", "h ?(text )?[2₂] ?(text )?o"),
    CanaryTask("element", "What is the chemical symbol for gold?", "au"),
)
