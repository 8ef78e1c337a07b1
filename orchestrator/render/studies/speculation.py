"""What speculation gains, the best draft length, and the text that flatters it."""

from collections.abc import Sequence

from orchestrator.model import figures
from orchestrator.model.grouping import grouped
from orchestrator.render import cells
from orchestrator.render.blocks import Block, Breakdown, Section, section, sentences
from orchestrator.render.tables import Row, Table, table
from orchestrator.results.studies.draft_lengths import BestLength
from orchestrator.results.studies.easy_text import Copying, LoopingPrompt
from orchestrator.results.studies.speculation import Drafting

# The JSON has them all.
_MOST_LISTED = 20
_HEADERS = ("decode\nt/s", "accept\n/step", "mean\nlen", "accept\nrate", "gain over\nplain")


def draft_length_sections(bests: Sequence[BestLength]) -> list[Section]:
    found = []
    groups = grouped(bests, lambda best: (best.device, best.among[0]))
    for (device, first), own in groups.items():
        which = f" · {first} and similar configs" if sum(d == device for d, _ in groups) > 1 else ""
        none = sentences(["None helps: no length that was tried ran faster than plain decoding."])
        answer = _lengths(own) if any(best.helps for best in own) else none
        found += section(f"Best draft length{which} · {device}", answer)
    return found


def _lengths(bests: Sequence[BestLength]) -> Table | None:
    def row(best: BestLength) -> Row:
        content = ": ".join(filter(None, [best.workload, best.prompt_class]))
        if not best.helps:
            return [content, "none", "", "", "", "", "plain is faster"]
        has_lead = best.lead and best.finding != "a tie"
        return [
            content,
            cells.fixed(best.n_max),
            cells.number(best.decode_tps),
            cells.gain(best.over_plain.value if best.over_plain else None),
            cells.fixed(best.runner_up_n_max),
            cells.gain(best.lead.value) if best.lead and has_lead else "",
            best.finding,
        ]

    notes = [
        "When two lengths tie, Paddock recommends the shorter."
        if any(best.helps and best.finding == "a tie" for best in bests)
        else None,
        "An unproven length without a lead was the faster on the prompts that both answered."
        if any(best.helps and best.finding == "unproven" and not best.lead for best in bests)
        else None,
    ]
    headers = ["content", "best\nn-max", "decode\nt/s", "gain over\nplain", "next\nbest"]
    return table([*headers, "lead\nover it", ""], map(row, bests), left=(0, -1), footnotes=notes)


def easy_text_sections(loops: Sequence[LoopingPrompt], copying: Sequence[Copying]) -> list[Section]:
    found = []
    for device, own in grouped(loops, lambda loop: loop.device).items():
        dropped = sum(loop.dropped for loop in own)
        kept = list(dict.fromkeys(loop.workload for loop in own if not loop.dropped))
        rows = [
            [
                loop.workload,
                loop.prompt,
                figures.listed(loop.configs, most=1),
                "dropped" if loop.dropped else "kept",
            ]
            for loop in own[:_MOST_LISTED]
        ]
        more = f"{len(own) - len(rows)} more are in the JSON." if len(own) > len(rows) else None
        said = (
            f"A loop is trivial to draft, so {figures.counted(dropped, 'prompt')} "
            f"{'is' if dropped == 1 else 'are'} dropped from every config's figures."
        )
        warning = (
            f"Loops are still in the figures of {figures.listed(kept)}, and flatter speculation "
            "there, because too few other prompts were left. Try fewer `tokens`, "
            "`ignore_eos: false` or other prompts."
        )
        found += section(
            f"Prompts that looped · {device}",
            sentences([said if dropped else None]),
            sentences([warning if kept else None], warning=True),
            table(
                ["workload", "prompt", "looped under", ""], rows, left=range(4), footnotes=[more]
            ),
        )
    warnings = (
        f"At {case.workload}, {case.share:.0%} of the timed text is copied from its prompts, over "
        "all rounds. Copied text is easy to draft, so expect less from speculation on other work."
        for case in copying
    )
    return found + section("Copied text", sentences(warnings, warning=True))


def speculation_sections(rows: Sequence[Drafting]) -> list[Section]:
    """Of one point on one model of card."""
    if not rows:
        return []
    classes = grouped(rows, lambda row: row.prompt_class)
    whole, *by_class = filter(None, map(_table, classes.values()))
    parts: Sequence[Block] = by_class
    if len(by_class) > 1:
        # A table for each would bury what comes after it.
        names = ", ".join(filter(None, classes))
        parts = [Breakdown(f"By class of prompt: {names}", tuple(by_class))]
    return section(f"Speculation · {rows[0].workload} · {rows[0].device}", whole, *parts)


def _table(rows: Sequence[Drafting]) -> Table | None:
    plains = list(dict.fromkeys(row.plain for row in rows if row.plain))
    has_intervals = any(row.over_plain and row.over_plain.low is not None for row in rows)
    notes = [
        "Mean len counts the tokens that a step yields: those accepted, and one more.",
        f"Gains are over {figures.listed(plains)}{', with 95% intervals' * has_intervals}."
        if plains
        else None,
    ]
    return table(
        [rows[0].prompt_class or "all prompts", *_HEADERS],
        [
            [
                row.config,
                cells.number(row.decode_tps.value),
                cells.number(row.accepted_per_step),
                cells.number(row.mean_draft_length),
                cells.share(row.acceptance),
                cells.gain(row.over_plain),
            ]
            for row in rows
        ],
        footnotes=[] if rows[0].prompt_class else notes,
    )
