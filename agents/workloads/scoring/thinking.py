"""A reply without the reasoning that came before its answer."""

# What opens and what closes a thought: Qwen and DeepSeek, Seed, Magistral, Gemma 4, gpt-oss.
_MARKS = (
    ("<think>", "</think>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel>thought", "<channel|>"),
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
)


def without_thinking(reply: str) -> str:
    """Templates often open the thought themselves. One that was cut off leaves no answer."""
    for opening, closing in _MARKS:
        reply = reply.rpartition(closing)[2].partition(opening)[0]
    return reply


def thought_left_open(prompt: str) -> str:
    """The mark that a chat template ends with, if any. Its reply does not show that it thinks."""
    return next((opening for opening, _ in _MARKS if prompt.rstrip().endswith(opening)), "")
