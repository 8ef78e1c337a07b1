"""Storing what was read from result files, and listing it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Literal

from agents.system.frozen import Frozen, content_hash
from agents.system.secrecy import Secrets
from orchestrator.exchange.dips import dipping_samples
from orchestrator.exchange.repeats import already_held, completed, content_of
from orchestrator.model.imported import (
    Figure,
    ImportedMeasurement,
    ImportedMetric,
    ResultFile,
    Tool,
)
from orchestrator.model.plan import PointOrigin
from orchestrator.results.filters import LeaderboardFilter, Names, names_of
from orchestrator.store import imports
from orchestrator.store.database import Transaction
from orchestrator.store.imports import ImportRow

_QUANTISATION = re.compile(r"(?<![a-z0-9])(?:[it]?q\d(?:_[a-z0-9]+)*|b?f16|f32|mxfp4)", re.I)
# llama-bench writes Q4_K_M as "Q4_K - Medium".
_SPELT_OUT = re.compile(r"(?<=_K) - ([SML])[a-z]+")


class FileTally(Frozen):
    path: str
    imported: int
    skipped: int


class ImportedFigure(Frozen):
    """The JSON of `paddock imports`: add to it, only."""

    id: str
    """Of its measurement, whose other figures share it."""
    imported: Literal[True] = True
    tool: Tool
    device: str | None
    cards: int | None
    backend: str | None
    model: str | None
    workload: str
    depth: int
    concurrency: int
    metric: ImportedMetric
    value: float
    statistic: str
    deviation: float | None
    """The tool's standard deviation over its repetitions. It is no interval."""
    samples: tuple[float, ...]
    dip: str | None
    """In words, if it has one."""
    dip_samples: tuple[float, ...]
    commit: str | None
    label: str | None
    settings: dict[str, str]
    caveats: tuple[str, ...]
    measured_at: datetime | None
    imported_at: datetime
    file: str
    """Its name alone."""
    path: str
    line: int

    def mentions(self, word: str) -> bool:
        names = [self.model, self.device, self.backend, self.workload, self.metric, self.tool]
        names += [self.label, self.commit, self.path]
        return self.id.startswith(word) or any(word.lower() in n.lower() for n in names if n)


def add_files(tx: Transaction, files: tuple[ResultFile, ...]) -> list[FileTally]:
    tallies = []
    for file in files:
        imported = _add_timed(tx, file) + _add_timeless(tx, file)
        skipped = len(file.measurements) - imported
        tallies.append(FileTally(path=file.path, imported=imported, skipped=skipped))
    return tallies


def imported_figures(tx: Transaction, every_figure: bool = False) -> list[ImportedFigure]:
    """In the order of their files. By default only the figures that their tool leads with."""
    return [
        _listed(row, measurement, figure)
        for row in imports.every(tx)
        for measurement in [_discreet(row.measurement)]
        for figure in measurement.figures
        if figure.headline or every_figure
    ]


def public_imports(tx: Transaction) -> list[ImportedFigure]:
    """Where a file lay is nobody else's business."""
    figures = imported_figures(tx)
    names = file_names(figures)
    return [figure.model_copy(update={"path": names[figure.path]}) for figure in figures]


def file_names(figures: Sequence[ImportedFigure]) -> dict[str, str]:
    """By path. The second file of a name is "results.json (2)"."""
    seen: Counter[str] = Counter()
    names = {}
    for path, name in {figure.path: figure.file for figure in figures}.items():
        seen[name] += 1
        names[path] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def imported_measurement(tx: Transaction, start_of_id: str) -> tuple[str, ImportedMeasurement]:
    row = imports.find(tx, start_of_id)
    return row.id, _discreet(row.measurement)


def _add_timed(tx: Transaction, file: ResultFile) -> int:
    timed = [(content_of(m), _discreet(m)) for m in file.measurements if m.measured_at]
    stored = {row.content: row for row in imports.with_content(tx, {c for c, _ in timed})}
    new: dict[str, imports.NewImport] = {}
    grown = 0
    for content, measurement in timed:
        if row := stored.get(content):
            before, row.measurement = row.measurement, completed(row.measurement, measurement)
            # Samples for a figure that was there make no new measurement.
            grown += len(row.measurement.figures) > len(before.figures) or (
                row.measurement.settings != before.settings
            )
        else:
            new.setdefault(content, imports.NewImport(content, content, None, measurement))
    return grown + imports.add(tx, file.path, list(new.values()))


def _add_timeless(tx: Transaction, file: ResultFile) -> int:
    rows = [measurement for measurement in file.measurements if not measurement.measured_at]
    contents = list(map(content_of, rows))
    rows = list(map(_discreet, rows))
    earlier = [list(map(_discreet, batch)) for batch in imports.batches_with(tx, set(contents))]
    held = already_held(rows, earlier)
    batch = content_hash(contents)
    seen: Counter[str] = Counter()
    new = []
    for content, measurement in zip(contents, rows, strict=True):
        seen[content] += 1
        if held[kept := content_of(measurement)]:
            held[kept] -= 1
        else:
            key = content_hash([batch, content, seen[content]])
            new.append(imports.NewImport(key, content, batch, measurement))
    return imports.add(tx, file.path, new)


def _discreet(measurement: ImportedMeasurement) -> ImportedMeasurement:
    """As it is stored, and as one that an older release stored is shown."""
    return Secrets.among(measurement.settings, "settings").hidden(measurement)


def _listed(row: ImportRow, measurement: ImportedMeasurement, figure: Figure) -> ImportedFigure:
    dip_samples = dipping_samples(figure)
    return ImportedFigure(
        id=row.id,
        workload=measurement.test,
        dip=" ".join(_dips_in_words(measurement, figure, dip_samples)) or None,
        dip_samples=dip_samples,
        imported_at=row.imported_at,
        file=PurePath(row.path).name,
        path=row.path,
        **figure.model_dump(exclude={"headline"}),
        **measurement.model_dump(include=set(ImportedFigure.model_fields)),
    )


def _dips_in_words(
    measurement: ImportedMeasurement, figure: Figure, dip_samples: tuple[float, ...]
) -> Iterator[str]:
    if dip_samples:
        others = sorted(figure.samples)[len(dip_samples) :]
        yield (
            f"{len(dip_samples)} of {len(figure.samples)} samples fell to {min(dip_samples):.2f} "
            f"t/s; the others gave {others[0]:.2f} to {others[-1]:.2f}."
        )
    if measurement.dip_between and figure is measurement.figures[0]:
        before, after = measurement.dip_between
        yield f"It lies under both depths beside it, which gave {before:.2f} and {after:.2f} t/s."


def imported_beside(tx: Transaction, wanted: LeaderboardFilter) -> list[ImportedFigure]:
    """Those that the filter admits. What a file does not say matches no filter on it."""
    return [f for f in imported_figures(tx) if wanted.admits(_names(f), f.measured_at)]


def _names(figure: ImportedFigure) -> Names:
    return names_of(
        device=" ".join(filter(None, (figure.device, figure.backend))),
        model=figure.model,
        quantisation=quantisation_of(figure),
        workload=PointOrigin(workload=figure.workload, swept={"depth": str(figure.depth)}),
        metric=figure.metric,
    )


def quantisation_of(figure: ImportedFigure) -> str | None:
    found = _QUANTISATION.search(_SPELT_OUT.sub(r"_\1", figure.model or ""))
    return found[0].upper() if found else None
