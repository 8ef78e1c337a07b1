"""An experiment's studies. These models are in the JSON of `paddock show`: add to them, only."""

from collections.abc import Sequence

from agents.system.frozen import Frozen
from orchestrator.results.measured import Measured
from orchestrator.results.result import Results
from orchestrator.results.studies.agreement import Agreement, agreements_of
from orchestrator.results.studies.comparison import Comparison, comparison_of
from orchestrator.results.studies.concurrency import UnderLoad, loads_of
from orchestrator.results.studies.datasets import DatasetResult, datasets_of
from orchestrator.results.studies.depth import Curve, curves_of
from orchestrator.results.studies.determinism import Determinism, determinism_of
from orchestrator.results.studies.draft_lengths import BestLength, best_lengths
from orchestrator.results.studies.easy_text import Copying, LoopingPrompt, copying_at, loops_at
from orchestrator.results.studies.ladder import Rung, rungs_of
from orchestrator.results.studies.models import ModelPair, model_pairs
from orchestrator.results.studies.quality import Price, prices_of
from orchestrator.results.studies.speculation import Drafting, drafting_of
from orchestrator.results.studies.sweeps import Sweep, sweeps_of


class Studies(Frozen):
    """Each is empty unless it fits the experiment."""

    speculation: tuple[Drafting, ...] = ()
    best_draft_lengths: tuple[BestLength, ...] = ()
    sweeps: tuple[Sweep, ...] = ()
    determinism: tuple[Determinism, ...] = ()
    datasets: tuple[DatasetResult, ...] = ()
    loops: tuple[LoopingPrompt, ...] = ()
    copying: tuple[Copying, ...] = ()
    card_agreement: tuple[Agreement, ...] = ()
    curves: tuple[Curve, ...] = ()
    models: tuple[ModelPair, ...] = ()
    comparison: Comparison | None = None
    ladder: tuple[Rung, ...] = ()
    concurrency: tuple[UnderLoad, ...] = ()
    quality: tuple[Price, ...] = ()


def studies_of(cards: Sequence[tuple[Measured, Results]]) -> Studies:
    """Given each contest's measurements and results."""
    comparison = comparison_of(cards)
    drafting = [(*card, list(drafting_of(*card))) for card in cards]
    # In a comparison, models are cases to test the builds on, and no rivals.
    models = [] if comparison else [pair for card in cards for pair in model_pairs(card[0])]
    return Studies(
        speculation=tuple(row for *_, rows in drafting for row in rows),
        best_draft_lengths=tuple(best for card in drafting for best in best_lengths(*card)),
        sweeps=tuple(sweep for card in cards for sweep in sweeps_of(*card)),
        determinism=tuple(check for card in cards for check in determinism_of(card[0])),
        datasets=tuple(row for card in cards for row in datasets_of(*card)),
        loops=tuple(loop for card in cards for loop in loops_at(card[0])),
        copying=tuple(case for card in cards for case in copying_at(*card)),
        card_agreement=tuple(row for card in cards for row in agreements_of(card[0])),
        curves=tuple(curve for card in cards for curve in curves_of(*card)),
        models=tuple(dict.fromkeys(models)),
        comparison=comparison,
        ladder=tuple(rung for card in cards for rung in rungs_of(*card)),
        concurrency=tuple(row for card in cards for row in loads_of(*card)),
        quality=tuple(price for card in cards for price in prices_of(*card)),
    )
