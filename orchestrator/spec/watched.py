"""`paddock watch add`: from a spec with one git build, to a comparison of it with itself."""

import copy
from dataclasses import replace
from typing import Any

from agents.builds.addresses import git_address
from agents.builds.repository import Remote
from agents.system.progress import Progress
from orchestrator.spec.build_section import SOURCE_KEYS
from orchestrator.spec.comparison import ROUNDS, remove_choices_of_build
from orchestrator.spec.document import Document, Unquoted
from orchestrator.spec.load import LoadedSpec, expand
from orchestrator.spec.pin import located
from orchestrator.spec.spec import Spec
from orchestrator.spec.starts import FindRecord
from orchestrator.spec.validation import validate

_NOT_WITH_A_WATCH = ("compare", "bisect", "search", "quality", "priority")
# With fewer, a check has no interval, or one too wide to show anything.
LEAST_ROUNDS = 3


def watched(document: Document, find_record: FindRecord, progress: Progress) -> LoadedSpec:
    """Whatever is wrong with it is reported at the lines of the spec."""
    spec = validate(Spec, document)
    for key in _NOT_WITH_A_WATCH:
        if getattr(spec, key):
            raise document.error([key], "has no effect in a watch. Remove this key.")
    if (spec.rounds or ROUNDS) < LEAST_ROUNDS:
        message = f"must be at least {LEAST_ROUNDS}, or the watch could prove no change."
        raise document.error(["rounds"], message)
    # First as it is written, so that a mistake is reported in its own words.
    if expand(document, find_record).plan.builds.keys() - spec.builds.keys():
        message = "a watch runs them all on its branch, so none can start `from` a record."
        raise document.error(["configs"], f"{message} `paddock export spec` spells one out.")
    name = _only_build(spec, document)
    data: Any = copy.deepcopy(document.data)
    data.pop("baseline", None)
    remove_choices_of_build(data)
    data |= {
        "builds": dict.fromkeys(("base", "head"), data["builds"][name]),
        "compare": {"base": Unquoted("base"), "head": Unquoted("head")},
        "rounds": Unquoted(spec.rounds or ROUNDS),
    }
    loaded = expand(replace(document, data=data), find_record)
    build = spec.builds[name]
    url = git_address(located(build.git or "", loaded.document))
    if build.ref and not Remote(url, progress).has_branch(build.ref):
        message = (
            f'{url} has no branch "{build.ref}". A watch needs one: tags and commits stay put.'
        )
        raise document.error(("builds", name, "ref"), message)
    return loaded


def _only_build(spec: Spec, document: Document) -> str:
    if len(spec.builds) != 1:
        raise document.error(["builds"], "a watch follows one build. Keep the one with its branch.")
    [(name, build)] = spec.builds.items()
    if not build.git or build.pr:
        message = "a watch follows a branch. Give this build `git`, and the branch as its `ref`."
        raise document.error(("builds", name), message)
    for selector, own in build.for_.items():
        if own.model_fields_set & SOURCE_KEYS:
            message = "a watch follows one branch on every card. Give this one a watch of its own."
            raise document.error(("builds", name, "for", selector), message)
    return name
