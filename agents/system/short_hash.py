"""How a commit or a checksum is written for people."""

# As git abbreviates the commits of a repository of llama.cpp's size.
_DIGITS = 9


def short_hash(commit_or_checksum: str) -> str:
    return commit_or_checksum[:_DIGITS]
