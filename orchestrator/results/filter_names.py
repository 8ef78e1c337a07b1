"""What the leaderboard's filters are called, by the command, in a page's address and in a route's.

It imports nothing, since every command's start reads it.
"""

LISTS = {
    "device": ("device",),
    "arch": ("arch",),
    "model": ("model",),
    "quantisation": ("quantisation", "quantization", "quant"),
    "workload": ("workload",),
}
"""The filters that take alternatives, with their spellings. Of any other, the last given counts."""
SPELLINGS = LISTS | {name: (name,) for name in ("metric", "since", "until")}
