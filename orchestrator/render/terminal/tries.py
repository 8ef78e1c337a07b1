"""What was tried before, in the words of `plan`, `run` and `history --all`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from orchestrator.model import figures
from orchestrator.model.figures import Estimate
from orchestrator.results.tries import TriedBefore, Try

# A sweep that is run again must not bury what else is said. The rest are counted.
_MOST_SENTENCES = 5
_LONGEST_NOTE = 300
_VERDICTS = {
    "tie": "no gain",
    "record": "took the record",
    "retracted": "took the record, since retracted",
}


def tried_sentences(found: Sequence[TriedBefore]) -> Iterator[str]:
    several_cards = len({each.device for each in found}) > 1
    shown = found if len(found) <= _MOST_SENTENCES + 1 else _spread(found)[:_MOST_SENTENCES]
    noted = set()
    for each in shown:
        before = each.before
        where = f"{each.workload} on {each.device}" if several_cards else each.workload
        times = f" {before.times} times" * (before.times > 1)
        name = f" as {before.config}" * (before.config != each.config)
        gain = f", {gain_of(before)} against {opponent_of(before)}" * (before.gain is not None)
        said = (
            f"{each.config} was tried{times} before at {where}. On {day(before.tried_at)}{name}, "
            f"in {before.experiment_name} ({before.experiment}): {verdict_of(before)}{gain}."
        )
        if before.note and before.experiment not in noted:
            said += f" Note: {_cut(before.note)}"
        noted.add(before.experiment)
        yield said
    if rest := [each for each in found if each not in shown]:
        counts = Counter(verdict_of(each.before) for each in rest).most_common()
        experiments = list(dict.fromkeys(each.before.experiment for each in rest))
        yield (
            f"{len(rest)} more results are known from {figures.listed(experiments, 3)}: "
            f"{'; '.join(f'{count} {verdict}' for verdict, count in counts)}."
        )


def _spread(found: Sequence[TriedBefore]) -> list[TriedBefore]:
    """Each config's first workload comes before any config's second."""
    seen: Counter[str] = Counter()
    ranks = []
    for each in found:
        ranks.append(seen[each.config])
        seen[each.config] += 1
    return [found[at] for at in sorted(range(len(found)), key=ranks.__getitem__)]


def _cut(note: str) -> str:
    line = " ".join(note.split())
    return line if len(line) <= _LONGEST_NOTE else f"{line[:_LONGEST_NOTE]}…"


def verdict_of(tried: Try) -> str:
    return "correctness alarm" if tried.alarm else _VERDICTS.get(tried.verdict, tried.verdict)


def gain_of(tried: Try) -> str:
    gain = None if tried.gain is None else Estimate(tried.gain, tried.gain_low, tried.gain_high)
    return figures.gain_with_interval(gain)


def opponent_of(tried: Try) -> str:
    return tried.opponent or figures.UNKNOWN


def day(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d}"
