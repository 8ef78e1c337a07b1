"""A pull request's head, the commit it branched from, and the commits between them."""

from agents.builds.repository import Remote, keep, query
from agents.system.errors import InputError


def head_of(remote: Remote, number: int) -> str:
    heads = remote.list_refs(*_ref_names(number, "head"))
    if not heads:
        raise InputError(
            f"{remote.url} has no pull request {number}. Name the repository that it was opened "
            "against, not the fork that it comes from."
        )
    return remote.fetch_ref(*heads.popitem())


def base_of(remote: Remote, number: int, head: str, branch: str | None) -> str:
    """The merge base with `branch`; by default, with the branch the request was opened against."""
    tip = remote.resolve(branch) if branch else _target_tip(remote, number, head)
    remote.deepen(tip)
    base = query("merge-base", head, tip)
    if base == [head]:
        base = query("merge-base", head, _before_merge(head, tip))
    if base == [head]:
        raise InputError(
            f"Pull request {number} was merged by fast-forward, so git no longer shows where it "
            'began. Name its commits instead, with "ref" or "cherry_pick".'
        )
    if not base:
        raise InputError(
            f"Pull request {number} shares no history with {branch or 'the default branch'}. "
            'Name the branch it was opened against with "ref".'
        )
    return keep(base[0])


def commits_of(remote: Remote, number: int, branch: str | None) -> list[str]:
    """Oldest first, without the merges that only brought the request up to date."""
    head = head_of(remote, number)
    span = f"{base_of(remote, number, head, branch)}..{head}"
    return [keep(c) for c in query("rev-list", "--reverse", "--topo-order", "--no-merges", span)]


def _ref_names(number: int, end: str) -> tuple[str, str]:
    return f"refs/pull/{number}/{end}", f"refs/merge-requests/{number}/{end}"


def _target_tip(remote: Remote, number: int, head: str) -> str:
    # The forge's trial merge is the only trace in git of the branch that a request aims at.
    if merges := remote.list_refs(*_ref_names(number, "merge")):
        parents = query("rev-parse", f"{remote.fetch_ref(*merges.popitem())}^@")
        if parents[1:] == [head]:
            return parents[0]
    return remote.resolve(None)


def _before_merge(head: str, tip: str) -> str:
    """The branch as it was just before `head` was merged into it."""
    descendants = set(query("rev-list", "--ancestry-path", f"{head}..{tip}"))
    since = [c for c in query("rev-list", "--first-parent", f"{head}..{tip}") if c in descendants]
    return query("rev-parse", f"{since[-1]}^")[0] if since else head
