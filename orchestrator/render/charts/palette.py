"""Charts are drawn in the light colours. A page's style sheet swaps each for its dark one."""

from orchestrator.render.cells import Tone

PAPER = "#ffffff"
INK = "#1c2128"
MUTED = "#59636e"
RULE = "#aab2bc"
GRID = "#e6e9ed"
BLUE = "#1f6fd0"
ORANGE = "#d9640d"
GREEN = "#138a5b"
PURPLE = "#8a4fd0"
RED = "#cf2f45"
TEAL = "#0e8fa3"
OLIVE = "#94800a"

DARK = {
    PAPER: "#161b22",
    INK: "#e6edf3",
    MUTED: "#9ba6b2",
    RULE: "#56606c",
    GRID: "#272e38",
    BLUE: "#62a8ff",
    ORANGE: "#ffa04d",
    GREEN: "#45cf94",
    PURPLE: "#bf97ff",
    RED: "#ff7b8b",
    TEAL: "#4fd0e3",
    OLIVE: "#d9c652",
}
TONES: dict[Tone, str] = {
    "plain": MUTED,
    "best": GREEN,
    "good": GREEN,
    "poor": ORANGE,
    "bad": RED,
    "faint": RULE,
}

_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, RED, TEAL, OLIVE)
# Shapes tell series apart without colour. Six against seven colours repeat only after 42.
_MARKERS = "osD^vP"


def series_style(index: int) -> tuple[str, str]:
    """A colour and a marker."""
    return _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]


def dark_style_sheet() -> str:
    rules = (
        f'svg [{part}="{light}"]{{{part}:{dark}}}'
        for light, dark in DARK.items()
        for part in ("fill", "stroke")
    )
    return f"@media screen and (prefers-color-scheme: dark){{{''.join(rules)}}}\n"
