"""What can't run, and why: one sentence for each cause, however many configs and points meet it."""

from collections.abc import Iterable, Mapping

from orchestrator.model import figures


def by_cause(refusals: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """From each config's name and reason, to the listed names and their one reason."""
    configs: dict[str, dict[str, None]] = {}
    for config, reason in refusals:
        configs.setdefault(reason, {})[config] = None
    return [(figures.listed(list(names)), reason) for reason, names in configs.items()]


def could_not_run(refusals: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{names} could not run. {why}" for names, why in by_cause(refusals)]


def left_out_sentences(left_out: Mapping[str, Mapping[str, str]]) -> list[str]:
    """From why each point is left out, by config."""
    told = [
        (config, f"{points}. {reason}")
        for config, own in left_out.items()
        for points, reason in by_cause(own.items())
    ]
    return [f"{configs} can't run at {rest}" for configs, rest in by_cause(told)]
