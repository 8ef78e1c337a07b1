"""llama-benchy: a JSON entry holds a test's prefill and decode; a table gives each a row."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from orchestrator.exchange.readers.fields import BadLine, Fields
from orchestrator.exchange.readers.pipe_tables import Table
from orchestrator.model.imported import Figure, ImportedMeasurement, ImportedMetric

_TEST = re.compile(
    r"(?:(?P<prompt>\S+) )??(?:ctx_(?P<loading>pp|tg)|(?P<kind>pp|tg)(?P<count>\d{1,9}))"
    r"(?: ?@ ?d(?P<depth>\d{1,9}))?(?: ?\(c(?P<concurrency>[1-9]\d{0,8})\))?",
    re.ASCII,
)
_FOOTER = re.compile(r"llama-benchy \(([\w.+-]{1,60})\)", re.ASCII)
_FALLBACK_TOKENIZER = "Falling back to 'gpt2' tokenizer"


@dataclass(frozen=True)
class _Source:
    """One figure's names in JSON, in Markdown and in CSV."""

    metric: ImportedMetric
    row: str
    key: str
    columns: tuple[str, ...]
    csv: str


_SOURCES = (
    _Source("decode_tps", "tg", "tg_throughput", ("t/s", "t/s (total)"), "t_s"),
    _Source("prefill_tps", "pp", "pp_throughput", ("t/s", "t/s (total)"), "t_s"),
    _Source("request_decode_tps", "tg", "tg_req_throughput", ("t/s (req)",), "t_s_req"),
    _Source("request_prefill_tps", "pp", "pp_req_throughput", ("t/s (req)",), "t_s_req"),
    _Source("peak_tps", "tg", "peak_throughput", ("peak t/s",), "peak_ts"),
    _Source("request_peak_tps", "tg", "peak_req_throughput", ("peak t/s (req)",), "peak_ts_req"),
    _Source("ttft_ms", "pp", "e2e_ttft", ("e2e_ttft (ms)",), "e2e_ttft"),
    _Source("first_chunk_ms", "pp", "ttfr", ("ttfr (ms)",), "ttfr"),
    _Source("estimated_prefill_ms", "pp", "est_ppt", ("est_ppt (ms)",), "est_ppt"),
)
_FIGURE_COLUMNS = {
    name
    for source in _SOURCES
    for name in (*source.columns, f"{source.csv}_mean", f"{source.csv}_std")
}


def is_report(fields: Fields) -> bool:
    return "benchmarks" in fields.values


def is_row(fields: Fields) -> bool:
    return "t_s_mean" in fields.values


def is_table(columns: Sequence[str]) -> bool:
    return "test" in columns and not {"ttfr (ms)", "t/s (total)", "peak t/s"}.isdisjoint(columns)


def read_report(report: Fields, lines: Sequence[str]) -> Iterator[ImportedMeasurement]:
    entries = report.values["benchmarks"]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise report.refuse("benchmarks", "a list of objects")
    # JSON keeps no places, but in the tool's layout each entry has this key on a line of its own.
    places = (n for n in range(report.line, len(lines) + 1) if '"prompt_size"' in lines[n - 1])
    for values in entries:
        entry = Fields(next(places, report.line), values)
        concurrency = max(1, entry.count("concurrency", 1))
        figures = tuple(
            _figure(source, concurrency, *_statistics(entry, source))
            for source in _SOURCES
            if source.key in entry
        )
        if not figures:
            raise BadLine(entry.line, "this entry has no figure: its requests failed. Remove it.")
        prompt_tokens, tokens = entry.count("prompt_size"), entry.count("response_size")
        loading = entry.text("is_context_prefill_phase") in ("true", "1")
        yield ImportedMeasurement(
            tool="llama-benchy",
            line=entry.line,
            test="ctx" if loading else f"pp{prompt_tokens}/tg{tokens}",
            prompt_tokens=None if loading else prompt_tokens,
            tokens=tokens,
            depth=entry.count("context_size", 0),
            concurrency=concurrency,
            figures=figures,
            model=report.text("model"),
            label=entry.text("prompt_id"),
            measured_at=report.moment("timestamp"),
            settings=report.settings(but=("benchmarks", "model", "timestamp")),
        )


def read_table(
    table: Table, above: Sequence[str], below: Sequence[str]
) -> Iterator[ImportedMeasurement]:
    caveats: tuple[str, ...] = ()
    if any(_FALLBACK_TOKENIZER in line for line in above):
        caveats = ("Prompts were sized with gpt2's tokenizer, not the model's.",)
    footers = filter(None, map(_FOOTER.search, below))
    version = next(({"version": found[1]} for found in footers), {})
    for row in table.rows:

        def cell(source: _Source, row: Fields = row) -> tuple[float, float | None] | None:
            column = next((name for name in source.columns if name in row), None)
            return row.mean_and_deviation(column) if column else None

        read = _of_row(row, "test", cell)
        yield read.model_copy(update={"caveats": caveats, "settings": version | read.settings})


def read_row(row: Fields) -> ImportedMeasurement:
    def cells(source: _Source) -> tuple[float, float | None] | None:
        mean, deviation = f"{source.csv}_mean", f"{source.csv}_std"
        if mean not in row:
            return None
        return row.number(mean), row.number(deviation) if deviation in row else None

    return _of_row(row, "test_name", cells)


def _of_row(
    row: Fields, column: str, read: Callable[[_Source], tuple[float, float | None] | None]
) -> ImportedMeasurement:
    found = _TEST.fullmatch(row.text(column) or "")
    if not found:
        raise row.refuse(column, "a test like pp2048, tg32 @ d4096 or tg32 (c2)")
    kind, concurrency = found["kind"] or found["loading"], int(found["concurrency"] or 1)
    count = int(found["count"]) if found["count"] else None
    figures = tuple(
        _figure(source, concurrency, *read_figure)
        for source in _SOURCES
        if source.row == kind and (read_figure := read(source))
    )
    if not figures or not figures[0].value:
        raise BadLine(row.line, "this row has no rate: its requests failed. Remove it.")
    return ImportedMeasurement(
        tool="llama-benchy",
        line=row.line,
        test=f"ctx_{kind}" if count is None else f"{kind}{count}",
        prompt_tokens=count if kind == "pp" else None,
        tokens=count if kind == "tg" else None,
        depth=int(found["depth"] or 0),
        concurrency=concurrency,
        figures=figures,
        model=row.text("model"),
        label=found["prompt"],
        settings=row.settings(but={"model", column, *_FIGURE_COLUMNS}),
    )


def _statistics(entry: Fields, source: _Source) -> tuple[float, float | None, tuple[float, ...]]:
    part = entry.part(source.key)
    named = Fields(part.line, {f"{source.key}.{key}": v for key, v in part.values.items()})
    mean, deviation, values = (f"{source.key}.{key}" for key in ("mean", "std", "values"))
    # The estimate is a time less the latency, which the tool cuts off at zero.
    may_be_zero = source.metric == "estimated_prefill_ms"
    return (
        named.number(mean) if may_be_zero else named.rate(mean),
        named.number(deviation) if deviation in named else None,
        () if may_be_zero else named.rates(values),
    )


def _figure(
    source: _Source,
    concurrency: int,
    value: float,
    deviation: float | None,
    samples: tuple[float, ...] = (),
) -> Figure:
    headline = source.metric in ("decode_tps", "prefill_tps") or (
        concurrency > 1 and source.metric == "request_decode_tps"
    )
    return Figure(
        metric=source.metric, value=value, deviation=deviation, samples=samples, headline=headline
    )
