"""A card's noise, and the gains that can be proved through it."""

from orchestrator.reports.noise import NoiseReport
from orchestrator.reports.studies.layout import section, sentences, table
from orchestrator.reports.studies.sections import Section
from orchestrator.reports.terminal import figures


def sections(noise: NoiseReport) -> list[Section]:
    interval = ""
    if noise.cv_low is not None and noise.cv_high is not None:
        interval = f"{noise.cv_low:.2%} to {noise.cv_high:.2%}, "
    return section(
        f"Noise of {noise.device} on {noise.workload}",
        sentences([f"{noise.cv:.2%} between launches ({interval}{noise.trials} trials)."]),
        table(
            ["pairs", "time to confirm", "smallest provable gain"],
            [
                [str(p.pairs), figures.duration(p.seconds), figures.gain(p.gain)]
                for p in noise.provable
            ],
            left=(),
        ),
    )
