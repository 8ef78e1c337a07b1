"""Speed beside accuracy on sets of problems, with the problems that flipped."""

from collections.abc import Iterable, Iterator, Sequence

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.model.metrics import METRICS
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.cells import Cell
from orchestrator.render.studies.overview import MOST_ROWS, title_of, varying
from orchestrator.render.studies.verdicts import ACROSS_LANES
from orchestrator.render.tables import Table, table
from orchestrator.results.studies.datasets import DatasetResult


def dataset_overview(every: Sequence[DatasetResult]) -> list[Section]:
    """For the answer. A sweep on one set of unscored prompts is a sweep like any other."""
    rows = [row for row in every if row.speedup]
    if len({row.workload for row in rows}) < 2 and all(row.accuracy is None for row in rows):
        return []
    rest = None
    if len(rows) > MOST_ROWS:
        sets = grouped(rows, lambda row: (row.device, row.workload)).values()
        rows = [max(own, key=lambda row: row.speedup.value if row.speedup else 0) for own in sets]
        rest = "Each row is the fastest challenger on its set."
    devices, configs = ([getattr(row, key) for row in rows] for key in ("device", "config"))
    label = "/".join(dict.fromkeys(METRICS[row.metric].label for row in rows))
    notes = f"The base is {' or '.join(dict.fromkeys(row.baseline or '' for row in rows))}."
    if any(row.controls for row in rows):
        notes += " Accuracy is the control's → the config's."
    headers = ["card", "set", "config", "n", "base", label.replace(" ", "\n", 1)]
    found = table(
        [*headers, "speedup\n(95% interval)", "accuracy"],
        [
            [
                device,
                row.workload,
                config,
                cells.fixed(row.problems),
                cells.number(row.baseline_value),
                cells.number(row.value),
                _speedup(row),
                cells.text(None) if row.accuracy is None else _accuracy(row),
            ]
            for device, config, row in zip(varying(devices), varying(configs), rows, strict=True)
        ],
        left=(0, 1, 2),
        footnotes=[
            notes,
            rest,
            ACROSS_LANES if any(map(_is_across_lanes, rows)) else None,
        ],
    )
    return section(title_of(["Datasets"], configs, devices), found)


def dataset_sections(rows: Sequence[DatasetResult]) -> list[Section]:
    """A control has none of its own: its figures stand beside the others'."""
    shown = {(r.device, r.workload, c.control) for r in rows for c in r.controls[:1]}
    found = []
    for (device, config), own in grouped(rows, lambda row: (row.device, row.config)).items():
        news = (r for r in own if r.controls or (device, r.workload, config) not in shown)
        if any(row.speedup or row.accuracy is not None for row in news):
            modes = list(grouped(own, lambda row: row.thinking).values())
            found += section(
                f"Datasets · {config} · {device}",
                *(_table(mode, _footnotes(own) if mode is modes[-1] else ()) for mode in modes),
                sentences(said for row in own for said in _flips(row)),
            )
    return found


def _is_across_lanes(row: DatasetResult) -> bool:
    return row.speedup is not None and not row.same_lane_as_baseline


def _footnotes(rows: Sequence[DatasetResult]) -> Iterator[str]:
    if bases := grouped((row for row in rows if row.speedup), lambda row: row.baseline):
        each = [
            f"{name}" + f" for {figures.listed([row.workload for row in own])}" * (len(bases) > 1)
            for name, own in bases.items()
        ]
        yield f"The base is {', and '.join(each)}."
    if controls := dict.fromkeys(row.controls[0].control for row in rows if row.controls):
        names = figures.listed(list(controls))
        yield f"Before each arrow is the accuracy of {names}, on the same weights."
    if any(row.timed_copied_share is not None for row in rows):
        yield "Copied is the share of the timed text that repeats its prompt."
    if any(map(_is_across_lanes, rows)):
        yield ACROSS_LANES


def _table(rows: Sequence[DatasetResult], footnotes: Iterable[str]) -> Table | None:
    thinking = {None: "workload", True: "thinking on", False: "thinking off"}[rows[0].thinking]
    units = "/".join(dict.fromkeys(METRICS[row.metric].unit for row in rows))
    return table(
        [thinking, "n", f"base\n{units}", units, "speedup\n(95% interval)", "accuracy", "copied"],
        [
            [
                row.in_either_mode,
                cells.fixed(row.problems),
                cells.number(row.baseline_value),
                cells.number(row.value),
                _speedup(row),
                _accuracy(row),
                cells.share(row.timed_copied_share),
            ]
            for row in rows
        ],
        footnotes=footnotes,
    )


def _speedup(row: DatasetResult) -> Cell:
    return cells.ratio(row.speedup).followed_by("*" * _is_across_lanes(row))


def _accuracy(row: DatasetResult) -> Cell:
    shares = [*(control.accuracy for control in row.controls[:1]), row.accuracy]
    known = next((share for share in reversed(shares) if share is not None), None)
    return Cell(known, " → ".join(cells.fixed(share, 2).text for share in shares))


def _how_often(chance: float) -> str:
    return f"{chance:.0%} of the time" if chance >= 0.01 else "less than 1% of the time"


def _flips(row: DatasetResult) -> Iterator[str]:
    for against in row.controls:
        changes = (("loses", against.lost), ("gains", against.gained))
        if said := [f"{verb} {figures.listed(ids)}" for verb, ids in changes if ids]:
            chance = f" Luck alone would do this badly {_how_often(against.p_value)}."
            worse = len(against.lost) > len(against.gained)
            yield f"{row.workload}, against {against.control}: {'; '.join(said)}.{chance * worse}"
    if row.unfinished:
        cut = f"{row.unfinished} of {row.problems} answers"
        yield f"{row.workload}: {cut} met the limit on their length, which can cost accuracy."
    if row.unscored:
        yield f"{row.workload}: {row.unscored} of {row.problems} answers could not be scored."
