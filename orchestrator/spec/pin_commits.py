"""Submission of a bisection: the commits between its two builds join the plan."""

from agents.builds.history import commits_between, published_at
from agents.builds.kept import keep
from agents.protocol.builds import GitSource, Span
from agents.system.errors import InputError
from agents.system.progress import Progress
from orchestrator.model.plan import Commit, Plan, PlannedBuild


def with_commits(plan: Plan, progress: Progress) -> Plan:
    """For a plan with `bisect`, whose builds are pinned. Any host can then build each commit."""
    assert plan.bisect and plan.comparison
    base, head = plan.builds[plan.comparison.base], plan.builds[plan.comparison.head]
    good, bad = _source_of(base), _source_of(head)
    if _with_source(base, good, good) != _with_source(head, bad, good) or (
        (good.url, good.cherry_picks) != (bad.url, bad.cherry_picks)
    ):
        raise InputError(
            "The two builds of a bisection may differ only in their ref. Give them the same "
            "repository, cherry-picks, patches and options, or use `paddock compare`."
        )
    line = commits_between(bad.url, good.commit, bad.commit, progress)
    # Each commit's source is made from this one, and so knows where it is kept.
    spanning = bad.model_copy(update={"span": Span(first=good.commit, last=bad.commit)})
    keep(spanning, progress)
    remotes = published_at(bad.url, [commit.id for commit in line])
    commits = tuple(Commit(id=c.id, title=c.title, published_at=remotes.get(c.id)) for c in line)
    return plan.model_copy(
        update={
            "bisect": plan.bisect.model_copy(update={"commits": commits}),
            "builds": plan.builds | {plan.comparison.head: _with_source(head, bad, spanning)},
        }
    )


def _source_of(build: PlannedBuild) -> GitSource:
    layer = [x for x in build.layers if x.source or x.unavailable][-1]
    if layer.unavailable:
        raise InputError(layer.unavailable)
    if layer.selector or not isinstance(layer.source, GitSource):
        raise InputError(
            "A bisection needs commits: give each of its two builds `git` and one `ref`, the same "
            "on every device."
        )
    return layer.source


def _with_source(build: PlannedBuild, old: GitSource, new: GitSource) -> PlannedBuild:
    layers = (x.model_copy(update={"source": new}) if x.source is old else x for x in build.layers)
    return build.model_copy(update={"layers": tuple(layers)})
