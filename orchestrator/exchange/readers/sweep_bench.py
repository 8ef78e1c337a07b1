"""The tables of llama-sweep-bench, by depth, and of llama-batched-bench, by concurrency."""

import re
from collections.abc import Iterator, Sequence

from orchestrator.exchange.readers.fields import Fields
from orchestrator.exchange.readers.llama_bench import cards_in_log, cards_used
from orchestrator.exchange.readers.pipe_tables import Table
from orchestrator.model.imported import Figure, ImportedMeasurement

_SETTING = re.compile(r"(\w+) = (-?\d+)", re.ASCII)


def is_table(columns: Sequence[str]) -> bool:
    return {"pp", "tg", "n_kv", "s_pp t/s", "s_tg t/s"} <= set(columns)


def read_table(table: Table, above: Sequence[str]) -> Iterator[ImportedMeasurement]:
    printed = next((line for line in reversed(above) if "n_kv_max = " in line), "")
    settings = dict(_SETTING.findall(printed))
    device, cards = cards_used(cards_in_log(above), settings, None)
    is_batched = "b" in table.columns
    for row in table.rows:
        prompt_tokens, tokens = row.count("pp"), row.count("tg")
        yield ImportedMeasurement(
            tool="llama-batched-bench" if is_batched else "llama-sweep-bench",
            line=row.line,
            test=f"pp{prompt_tokens}+tg{tokens}",
            prompt_tokens=prompt_tokens,
            tokens=tokens,
            # In a batch, N_KV is all that its requests come to, and none begins at a depth.
            depth=0 if is_batched else row.count("n_kv"),
            concurrency=row.count("b", 1),
            figures=_figures(row, prompt_tokens, tokens),
            device=device,
            cards=cards,
            settings=settings,
        )


def _figures(row: Fields, prompt_tokens: int, tokens: int) -> tuple[Figure, ...]:
    if not prompt_tokens and not tokens:
        raise row.refuse("tg", "a count above zero")
    halves = (("decode_tps", "s_tg t/s", tokens), ("prefill_tps", "s_pp t/s", prompt_tokens))
    return tuple(
        Figure.model_validate({"metric": metric, "value": row.rate(column), "statistic": "single"})
        for metric, column, count in halves
        if count
    )
