"""llama-bench: JSON, JSONL and CSV have the same fields, and its Markdown has a few of them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath

from orchestrator.exchange.readers.fields import BadLine, Fields
from orchestrator.exchange.readers.pipe_tables import Table
from orchestrator.model.imported import Figure, ImportedMeasurement, ImportedMetric

_TEST = re.compile(r"(?:pp ?(\d{1,9}))?(?: ?\+ ?)?(?:tg ?(\d{1,9}))?(?: ?@ ?d(\d{1,9}))?", re.ASCII)
# ik_llama.cpp's -gp times the decode alone, after a prompt.
_AFTER_A_PROMPT = re.compile(r"(tg\d{1,9})@pp(\d{1,9})", re.ASCII)
_FOOTER = re.compile(r"\bbuild: (\w+) \(\d+\)")
_CARD_IN_LOG = re.compile(
    r"^ *Device (\d{1,3}): ([^,]+), (?:compute capability|gfx)"
    r"|^ggml_vulkan: (\d{1,3}) = (.{1,200}) \([^()]*\) \| uma"
)
# Older builds joined names with a bare slash. "MI60 / MI50" is one card.
_CARD_SEPARATOR = re.compile(r",|(?<=\S)/(?=NVIDIA|Tesla|Quadro|AMD|Radeon|Intel)")
_LONG_NAMES = {
    "dev": "devices",
    "dio": "use_direct_io",
    "embd": "embeddings",
    "fa": "flash_attn",
    "fitc": "fit_min_ctx",
    "fitt": "fit_target",
    "lm": "load_mode",
    "mmap": "use_mmap",
    "ngl": "n_gpu_layers",
    "nkvo": "no_kv_offload",
    "noh": "no_host",
    "nopo": "no_op_offload",
    "ot": "tensor_buft_overrides",
    "rpk": "repack",
    "sm": "split_mode",
    "threads": "n_threads",
    "ts": "tensor_split",
}
# Until November 2024, a switch for each backend.
_BACKEND_SWITCHES = {
    "cuda": "CUDA",
    "vulkan": "Vulkan",
    "kompute": "Kompute",
    "metal": "Metal",
    "sycl": "SYCL",
    "opencl": "OpenCL",
}
_COUNTS = ("build_number", "model_size", "model_n_params", "n_batch", "n_ubatch")
_NOT_SETTINGS = {
    *("n_prompt", "n_gen", "n_depth", "test_time", "build_commit", "model_filename", "model_type"),
    *("avg_ns", "stddev_ns", "avg_ts", "stddev_ts", "samples_ns", "samples_ts", "backends"),
}
# A decimal mark lost in a spreadsheet moves a rate by 1,000 or more; no dip comes near.
_LOST_DECIMAL_MARK = 100


def is_record(fields: Fields) -> bool:
    return "avg_ts" in fields.values or {"n_prompt", "n_gen"} <= fields.values.keys()


def is_table(columns: Sequence[str]) -> bool:
    return "test" in columns and "t/s" in columns


def read_record(fields: Fields) -> ImportedMeasurement:
    if "test_time" in fields.values and "test_time" not in fields:
        raise BadLine(fields.line, "this row has no test_time. If it is a total, remove it.")
    prompt_tokens, tokens = fields.count("n_prompt"), fields.count("n_gen")
    rate, depth = fields.rate("avg_ts"), fields.count("n_depth", 0)
    if _AFTER_A_PROMPT.fullmatch(fields.text("test") or ""):
        prompt_tokens, depth = 0, prompt_tokens
    test, metric = _test(fields, prompt_tokens, tokens)
    if "avg_ns" in fields:
        by_clock = 1e9 * (prompt_tokens + tokens) / fields.rate("avg_ns")
        if not 1 / _LOST_DECIMAL_MARK < rate / by_clock < _LOST_DECIMAL_MARK:
            raise fields.refuse("avg_ts", f"near the {by_clock:.2f} that avg_ns gives")
    settings = fields.settings(but=_NOT_SETTINGS)
    settings |= {name: str(fields.count(name)) for name in _COUNTS if name in fields}
    if "tensor_split" in settings:
        shares = (
            Fields(fields.line, {"tensor_split": s}) for s in settings["tensor_split"].split("/")
        )
        settings["tensor_split"] = "/".join(f"{share.number('tensor_split'):g}" for share in shares)
    backend = fields.text("backends") or next(
        (name for switch, name in _BACKEND_SWITCHES.items() if settings.get(switch) == "1"),
        "CPU" if "cuda" in settings else None,
    )
    visible = [name.strip() for name in _CARD_SEPARATOR.split(settings.get("gpu_info", ""))]
    device, cards = cards_used(list(filter(None, visible)), settings, backend)
    if backend == "CPU" or settings.get("devices") == "none":
        device, cards = settings.get("cpu_info"), None
    path, kind = fields.text("model_filename"), fields.text("model_type")
    return ImportedMeasurement(
        tool="llama-bench",
        line=fields.line,
        test=test,
        prompt_tokens=prompt_tokens,
        tokens=tokens,
        depth=depth,
        figures=(
            Figure(
                metric=metric,
                value=rate,
                deviation=fields.number("stddev_ts") if "stddev_ts" in fields else None,
                samples=fields.rates("samples_ts"),
            ),
        ),
        model=model_name(path) if path else kind,
        model_path=path,
        device=device,
        cards=cards,
        backend=backend,
        commit=fields.text("build_commit"),
        label=kind,
        measured_at=fields.moment("test_time"),
        settings=settings,
    )


def read_table(
    table: Table, above: Sequence[str], below: Sequence[str]
) -> Iterator[ImportedMeasurement]:
    """`above` reaches back to the table before, and `below` on to the next."""
    commit = next((found[1] for line in below if (found := _FOOTER.search(line))), None)
    visible = cards_in_log(above)
    for row in table.rows:
        found = _TEST.fullmatch(_AFTER_A_PROMPT.sub(r"\1@d\2", (row.text("test") or "").lower()))
        if not found or not (found[1] or found[2]):
            raise row.refuse("test", "a test like pp512, tg128 or tg128 @ d4096")
        prompt_tokens, tokens, depth = (int(part or 0) for part in found.groups())
        test, metric = _test(row, prompt_tokens, tokens)
        rate, deviation = row.mean_and_deviation("t/s")
        if not rate:
            raise row.refuse("t/s", "a rate above zero")
        written = row.settings(but=("model", "backend", "test", "t/s"))
        settings = {_LONG_NAMES.get(name, name): value for name, value in written.items()}
        device, cards = cards_used(visible, settings, row.text("backend"))
        yield ImportedMeasurement(
            tool="llama-bench",
            line=row.line,
            test=test,
            prompt_tokens=prompt_tokens,
            tokens=tokens,
            depth=depth,
            figures=(Figure(metric=metric, value=rate, deviation=deviation),),
            model=row.text("model"),
            device=None if row.text("backend") == "CPU" else device,
            cards=cards,
            backend=row.text("backend"),
            commit=commit,
            settings=settings,
        )


def model_name(path: str) -> str:
    return re.sub(r"(\.gguf)?(-\d{5}-of-\d{5})?\.gguf$", "", PureWindowsPath(path).name)


def _test(fields: Fields, prompt_tokens: int, tokens: int) -> tuple[str, ImportedMetric]:
    if prompt_tokens and tokens:
        return f"pp{prompt_tokens}+tg{tokens}", "combined_tps"
    if not prompt_tokens and not tokens:
        raise BadLine(fields.line, "this test has no tokens, so it has no rate. Remove it.")
    return (f"tg{tokens}", "decode_tps") if tokens else (f"pp{prompt_tokens}", "prefill_tps")


def cards_in_log(lines: Sequence[str]) -> list[str]:
    names: list[str] = []
    for line in lines:
        if found := _CARD_IN_LOG.match(line):
            # Card 0 begins a new list, of another run or another backend.
            names = [*names[: int(found[1] or found[3])], found[2] or found[4]]
    return names


def cards_used(
    visible: Sequence[str], settings: dict[str, str], backend: str | None
) -> tuple[str | None, int | None]:
    """gpu_info and the log list every card in sight, used or not."""
    devices = settings.get("devices", "auto")
    if devices == "none":
        return None, None
    # A card of another machine has no name here.
    named = re.findall(r"([A-Za-z]+)(\d{1,3})(?=/|$)", devices)
    used = [len(visible) if kind == "RPC" else int(index) for kind, index in named]
    used = used or list(range(len(visible)))
    main = settings.get("main_gpu", "0")
    shares = settings.get("tensor_split", "0").split("/")
    if settings.get("split_mode") == "none" and re.fullmatch(r"\d{1,3}", main, re.ASCII):
        used = used[int(main) : int(main) + 1]
    elif any(share.strip("0.") for share in shares):
        used = [index for index, share in zip(used, shares, strict=False) if share.strip("0.")]
    names = dict.fromkeys(visible[index] for index in used if index < len(visible))
    # Other machines' cards are in no list, unless `devices` names them all.
    is_partial = "RPC" in (backend or "") and devices == "auto"
    return " + ".join(names) or None, None if is_partial else len(used) or None
