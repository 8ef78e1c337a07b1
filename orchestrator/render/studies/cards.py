"""What an experiment says of its cards: their noise, and how well two of them agree."""

from collections.abc import Sequence

from orchestrator.model.grouping import grouped
from orchestrator.render import cells
from orchestrator.render.blocks import Section, section, sentences
from orchestrator.render.tables import Row, table
from orchestrator.results.noise import NoiseReport
from orchestrator.results.studies.agreement import Agreement


def agreement_sections(agreements: Sequence[Agreement]) -> list[Section]:
    found = []
    for (device, cards), own in grouped(agreements, lambda a: (a.device, a.cards)).items():
        rows: list[Row] = [
            [
                a.config,
                cells.gain(a.speed),
                *(cells.fixed(value, 3) for value in (*a.acceptance, *a.accepted_per_step)),
                "same" if a.same_prompts else "different",
            ]
            for a in own
        ]
        headers = ["config", "speed\nB vs A", "accept\non A", "accept\non B"]
        headers += ["acc/step\non A", "acc/step\non B", "prompts"]
        notes = [f"A is {cards[0]}, and B is {cards[1]}."]
        if not all(a.same_prompts for a in own):
            notes.append(
                "On different prompts, speed is in steps per second, and acceptance differs with "
                "the text as well. Fixed greedy `prompts` compare the cards exactly."
            )
        found += section(
            f"Two cards · {device}", table(headers, rows, left=(0, -1), footnotes=notes)
        )
    return found


def noise_sections(noise: NoiseReport) -> list[Section]:
    interval = ""
    if noise.cv_low is not None and noise.cv_high is not None:
        interval = f"{noise.cv_low:.2%} to {noise.cv_high:.2%}, "
    return section(
        f"Noise of {noise.device} on {noise.workload}",
        sentences([f"{noise.cv:.2%} between launches ({interval}{noise.trials} trials)."]),
        table(
            ["pairs", "time to confirm", "smallest provable gain"],
            [
                [cells.fixed(p.pairs), cells.duration(p.seconds), cells.gain(p.gain)]
                for p in noise.provable
            ],
            left=(),
        ),
    )
