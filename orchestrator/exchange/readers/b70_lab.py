"""The B70 optimization lab: summary.json in its June and July 2026 shapes, and a run's requests."""

from collections.abc import Iterator
from typing import Literal

from orchestrator.exchange.readers.fields import BadLine, Fields
from orchestrator.exchange.readers.llama_bench import model_name
from orchestrator.model.imported import Figure, ImportedMeasurement, ImportedMetric

# The lab's key, its metric, and what turns its unit into ours. The lab's leading figure is first.
_KEYS: tuple[tuple[str, ImportedMetric, int], ...] = (
    ("tok_s_1_100_after_ttft", "first_100_tps", 1),
    ("tok_s_after_ttft", "after_ttft_tps", 1),
    ("tok_s_after_ttft_full", "after_ttft_tps", 1),
    ("tok_s_wall", "wall_tps", 1),
    ("tok_s_wall_full", "wall_tps", 1),
    ("ttft_s", "ttft_ms", 1000),
    ("ttft_ms", "ttft_ms", 1),
)


def is_run(fields: Fields) -> bool:
    return "bench_summary" in fields.values or {"run_identity", "summary"} <= fields.values.keys()


def read_run(run: Fields) -> ImportedMeasurement:
    prefix = "bench_" if "bench_summary" in run.values else ""
    identity, summary = run.part(f"{prefix}run_identity"), run.part(f"{prefix}summary")
    figures = tuple(_figures(summary, _requests(run)))
    if not figures:
        raise BadLine(run.line, "this summary holds no rate: the run failed before it measured.")
    launcher = run.part("launcher_identity")
    # As written: the launcher's values are flags and variables.
    texts = {name: launcher.text(name) for name in launcher.values if name.isprintable()}
    settings = {name: text for name, text in texts.items() if text and text != "<unset>"}
    prompts, path = summary.part("prompt_tokens"), run.text("model_path")
    suite = identity.part("suite").text("suite_id") if "suite" in identity else None
    return ImportedMeasurement(
        tool="b70-lab",
        line=run.line,
        test=identity.text("prompt_mode") or ("realistic" if suite else "unnamed"),
        prompt_tokens=round(prompts.number("mean")) if "mean" in prompts else None,
        tokens=identity.count("max_tokens") if "max_tokens" in identity else None,
        figures=figures,
        model=model_name(path) if path else identity.text("model"),
        model_path=path,
        backend="SYCL" if "oneapi_device_selector" in settings else None,
        commit=settings.pop("llama_cpp_commit", None),
        label=run.text("label"),
        measured_at=identity.moment("created_at_utc"),
        settings=settings,
        caveats=tuple(_caveats(run)),
    )


def _requests(run: Fields) -> list[Fields]:
    rows = run.values.get("rows") or []
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise run.refuse("rows", "a list of objects")
    return [Fields(run.line, row) for row in rows]


def _figures(summary: Fields, requests: list[Fields]) -> Iterator[Figure]:
    # July's headline is a median; June's supporting figures are means.
    statistic: Literal["mean", "median"] = "median" if _KEYS[0][0] in summary else "mean"
    for key, metric, scale in _KEYS:
        if key in summary:
            part = summary.part(key)
            named = Fields(part.line, {f"{key}.{name}": v for name, v in part.values.items()})
            deviation = f"{key}.stdev"
            yield Figure(
                metric=metric,
                value=scale * named.rate(f"{key}.{statistic}"),
                statistic=statistic,
                deviation=scale * named.number(deviation) if deviation in named else None,
                samples=tuple(scale * each.rate(key) for each in requests if key in each),
                headline=metric != "ttft_ms",
            )
    if requests and "tok_s_after_ttft" in summary:
        first = requests[0].rate("tok_s_after_ttft")
        yield Figure(metric="first_request_tps", value=first, statistic="single")


def _caveats(run: Fields) -> Iterator[str]:
    if run.text("canary_pass_all") == "false":
        yield "The lab's canary failed."
    if run.part("fresh_response_validity").text("valid") == "false":
        yield "The lab found that its responses were not fresh."
    if run.part("realistic_final_gate").text("passed") == "false":
        yield "It did not pass the lab's final gate."
