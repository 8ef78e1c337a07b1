"""A workload's file, read into the problems that its points carry. Nothing is downloaded here."""

import os
from dataclasses import dataclass
from pathlib import Path

from agents.protocol.config import Problem
from agents.system.errors import InputError
from agents.workloads.datasets.hub import HubDataset
from agents.workloads.datasets.reading import SAMPLE_SETS, Dataset, Reading, read_dataset
from agents.workloads.scoring.programs import why_unusable
from orchestrator.spec.document import Document, Location
from orchestrator.spec.workload_section import WorkloadSpec

_IF_NO_FILE: dict[str | int, str] = {
    "prompts": "Prompts themselves go in a list.",
    "dataset": "A set on the hub is given with hf and file.",
}


@dataclass(frozen=True)
class DatasetUse:
    label: str
    source: Path | HubDataset
    location: Location
    is_here: bool


class ProblemFiles:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._read: dict[tuple[Path, Reading], Dataset] = {}
        self.uses: dict[Path | HubDataset, DatasetUse] = {}
        self.notes: list[str] = []

    def problems_of(self, workload: WorkloadSpec, at: Location) -> tuple[str, tuple[Problem, ...]]:
        """What to call them, and the problems: none if they are still on the hub."""
        location, dataset = (*at, workload.source), workload.dataset
        source = self._source(workload)
        path = source if isinstance(source, Path) else source.cached_at
        name = dataset.name if dataset else None
        label = name or (path.name if isinstance(source, Path) else source.repository)
        is_here = isinstance(source, Path) or path.is_file()
        self.uses.setdefault(source, DatasetUse(label, source, location, is_here))
        if not is_here:
            return label, ()
        reading = Reading(
            known_set=None if name in SAMPLE_SETS else name,
            as_written=dataset is None and not workload.score,
            column=dataset.column if dataset else None,
            score=workload.score if dataset else bool(workload.score),
        )
        found = self._dataset(path, reading, location)
        self.notes += found.notes
        problems = found.problems[: workload.limit]
        if not self._is_scored(workload, problems[0], at):
            problems = tuple(
                Problem(id=p.id, prompt=p.prompt, prompt_class=p.prompt_class) for p in problems
            )
        for problem in problems:
            if why := why_unusable(problem):
                raise self._document.error(location, f"{path}: problem {problem.id}: {why}")
        return label, problems

    def _source(self, workload: WorkloadSpec) -> Path | HubDataset:
        if (dataset := workload.dataset) is None:
            return self._document.resolve(str(workload.prompts))
        shipped = SAMPLE_SETS.get(dataset.name or "")
        return shipped or dataset.on_hub() or self._document.resolve(dataset.path or "")

    def _dataset(self, path: Path, reading: Reading, location: Location) -> Dataset:
        if (path, reading) not in self._read:
            if not os.path.isfile(path):  # noqa: PTH113  A prompt is too long for Path.is_file.
                raise self._document.no_file(location, path, _IF_NO_FILE[location[-1]])
            try:
                self._read[path, reading] = read_dataset(path, reading)
            except InputError as error:
                raise self._document.error(location, str(error)) from None
        return self._read[path, reading]

    def _is_scored(self, workload: WorkloadSpec, problem: Problem, at: Location) -> bool:
        if workload.run_code and problem.scorer != "code":
            message = "these problems have no tests to run. It goes with a dataset like MBPP."
            raise self._document.error((*at, "run_code"), message)
        if workload.score is False or (workload.score is None and workload.prompts):
            return False
        if problem.scorer is None and (workload.score or workload.score_tokens):
            message = 'these prompts have no answers to check. Add an "answer" column.'
            raise self._document.error(
                (*at, "score" if workload.score else "score_tokens"), message
            )
        if problem.scorer == "code" and not workload.run_code:
            why = "scoring runs the code that the model writes. Allow that with `run_code: on`."
            if workload.score:
                raise self._document.error((*at, "score"), why)
            self.notes.append(f"{self._document.place(at)}: speed only: {why}")
            return False
        return True
