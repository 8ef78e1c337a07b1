"""llama-sweep-bench, by depth, and llama-batched-bench, by concurrency: tables and JSONL."""

import re
from collections.abc import Iterator, Mapping, Sequence

from orchestrator.exchange.readers.fields import Fields
from orchestrator.exchange.readers.llama_bench import cards_in_log, cards_used
from orchestrator.exchange.readers.pipe_tables import Table
from orchestrator.model.imported import Figure, ImportedMeasurement

_SETTING = re.compile(r"(\w+) = (-?\d+)", re.ASCII)
_JSON_NAMES = {"b": "pl", "s_pp t/s": "speed_pp", "s_tg t/s": "speed_tg"}
_NOT_SETTINGS = {
    *("pp", "tg", "pl", "n_kv", "t", "t_pp", "t_tg", "speed", "speed_pp", "speed_tg"),
    *("rss_hwm_mib", "vram_delta_mib"),
}


def is_table(columns: Sequence[str]) -> bool:
    return {"pp", "tg", "n_kv", "s_pp t/s", "s_tg t/s"} <= set(columns)


def is_record(fields: Fields) -> bool:
    return "speed_pp" in fields.values or "speed_tg" in fields.values


def read_table(table: Table, above: Sequence[str]) -> Iterator[ImportedMeasurement]:
    printed = next((line for line in reversed(above) if "n_kv_max = " in line), "")
    settings, visible = dict(_SETTING.findall(printed)), cards_in_log(above)
    for row in table.rows:
        yield _measurement(row, {name: name for name in _JSON_NAMES}, settings, visible)


def read_record(fields: Fields, visible: Sequence[str]) -> ImportedMeasurement:
    return _measurement(fields, _JSON_NAMES, fields.settings(but=_NOT_SETTINGS), visible)


def _measurement(
    row: Fields, names: Mapping[str, str], settings: dict[str, str], visible: Sequence[str]
) -> ImportedMeasurement:
    prompt_tokens, tokens = row.count("pp"), row.count("tg")
    if not prompt_tokens and not tokens:
        raise row.refuse("tg", "a count above zero")
    halves = (("decode_tps", "s_tg t/s", tokens), ("prefill_tps", "s_pp t/s", prompt_tokens))
    device, cards = cards_used(visible, settings, None)
    is_batched = names["b"] in row.values
    return ImportedMeasurement(
        tool="llama-batched-bench" if is_batched else "llama-sweep-bench",
        line=row.line,
        test=f"pp{prompt_tokens}+tg{tokens}",
        prompt_tokens=prompt_tokens,
        tokens=tokens,
        # In a batch, N_KV is all that its requests come to, and none begins at a depth.
        depth=0 if is_batched else row.count("n_kv"),
        concurrency=row.count(names["b"], 1),
        figures=tuple(
            Figure.model_validate(
                {"metric": metric, "value": row.rate(names[column]), "statistic": "single"}
            )
            for metric, column, count in halves
            if count
        ),
        device=device,
        cards=cards,
        settings=settings,
    )
