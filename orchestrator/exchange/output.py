"""What a writer made, and putting it on standard output or in a file."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Output:
    text: str
    notes: tuple[str, ...] = ()
    """For whoever asked; they go to stderr."""
    beside: dict[str, str] = field(default_factory=dict)
    """Files that the text names, by their path from its own folder."""
