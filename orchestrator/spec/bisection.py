"""`paddock bisect`: from two refs, and a spec or models, to an ordinary spec."""

from dataclasses import replace
from typing import Any

from agents.system.errors import InputError
from orchestrator.spec.comparison import Changes, Sides, comparison_of
from orchestrator.spec.document import Document, Unquoted
from orchestrator.spec.load import expand
from orchestrator.spec.spec import NOT_WITH_BISECT
from orchestrator.spec.writing import as_written, as_yaml

# For each prompt, where no spec says. Dozens of trials run, and a few hundred tokens time well.
_TOKENS = 64
_KINDS = ("speed", "output")


def bisection_of(
    document: Document, sides: Sides, changes: Changes, only: str | None = None
) -> str:
    """As `comparison_of`, whose base is the good commit and whose head is the bad one."""
    if only not in (None, *_KINDS):
        raise InputError(f'A bisection can follow only speed or output, not "{only}".')
    if sides.pr or len(sides.refs) != 2:
        raise InputError("Say what to bisect: two refs, the good one first.")
    if not document.text:
        changes = replace(changes, tokens=changes.tokens or _TOKENS)
    given: Any = document.data
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if key not in NOT_WITH_BISECT}
    compared: Any = Document.parse(
        document.path, comparison_of(replace(document, data=given), sides, changes)
    ).data
    data = {key: compared[key] for key in ("name", "builds", "compare")}
    follows = only or given.get("bisect")
    data["bisect"] = Unquoted(follows if follows in _KINDS else "on")
    data |= {key: value for key, value in compared.items() if key not in (*data, *NOT_WITH_BISECT)}
    data["name"] = "bisect-" + "-".join(sides.refs)
    _keep_cherry_picks(given, data)
    expand(replace(document, data=data))
    return f"# Made by `paddock bisect`; `paddock run` runs it.\n{as_yaml(as_written(data))}"


def _keep_cherry_picks(given: dict[str, Any], data: dict[str, Any]) -> None:
    """Like patches, they go on every commit."""
    builds = given.get("builds") or {"main": {}}
    for side, build in data["builds"].items():
        own = builds[given["compare"][side] if given.get("compare") else next(iter(builds))]
        if own.get("cherry_pick"):
            build["cherry_pick"] = own["cherry_pick"]
