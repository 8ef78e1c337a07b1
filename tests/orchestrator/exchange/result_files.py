"""Synthetic result files, in the layouts of the real tools, and the commands that take them."""

import json

from typer.testing import CliRunner

from orchestrator.cli.main import app

HEADER = (
    "| model        |     size | params | backend | ngl | fa |          test |           t/s |\n"
    "| ------------ | -------: | -----: | ------- | --: | -: | ------------: | ------------: |\n"
)


def row(test="tg128", figure="37.69 ± 0.01", fa=1):
    return f"| llama 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA | 99 | {fa} | {test} | {figure} |\n"


def table(*rows):
    return HEADER + "".join(rows) + "\nbuild: abc1234 (5000)\n"


def record(samples=(50.0, 50.5, 49.5), **changes):
    rate = sum(samples) / len(samples)
    return {
        "build_commit": "abc1234",
        "build_number": 5000,
        "cpu_info": "Synthetic CPU",
        "gpu_info": "Card A, Card B",
        "backends": "CUDA",
        "model_filename": "/models/made-up-Q4_0.gguf",
        "model_type": "llama 7B Q4_0",
        "n_batch": 2048,
        "type_k": "q8_0",
        "n_gpu_layers": 99,
        "flash_attn": True,
        "devices": "CUDA1",
        "tensor_split": "0.00",
        "n_prompt": 0,
        "n_gen": 128,
        "n_depth": 0,
        "test_time": "2026-01-31T12:00:00Z",
        "avg_ns": round(128e9 / rate),
        "avg_ts": round(rate, 6),
        "stddev_ts": 0.5,
        "samples_ts": list(samples),
    } | changes


def jsonl(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def as_csv(*records):
    names = [name for name in records[0] if name != "samples_ts"]
    rows = [
        ",".join(f'"{int(r[n]) if isinstance(r[n], bool) else r[n]}"' for n in names)
        for r in records
    ]
    return "\n".join([",".join(names), *rows]) + "\n"


def benchy(concurrency=2, depth=4096):
    def metric(*values):
        return {"mean": sum(values) / len(values), "std": 1.0, "values": list(values)}

    entry = {
        "concurrency": concurrency,
        "context_size": depth,
        "prompt_size": 256,
        "response_size": 32,
        "is_context_prefill_phase": False,
        "pp_throughput": metric(900, 902),
        "tg_throughput": metric(80, 82),
        "tg_req_throughput": metric(41, 43),
        "peak_throughput": None,
        "e2e_ttft": metric(300, 302),
    }
    top = {"version": "0.4.0", "timestamp": "2026-09-12 16:00:10Z", "model": "made-up"}
    return json.dumps(top | {"benchmarks": [entry]}, indent=2)


LAB_IDENTITY = {
    "created_at_utc": "2026-06-23T22:00:00+00:00",
    "max_tokens": 512,
    "prompt_mode": "filled-long",
}
LAB_FIGURES = {
    "tok_s_after_ttft": {"mean": 91.0, "stdev": 1.0},
    "ttft_s": {"mean": 0.5},
    "prompt_tokens": {"mean": 588.0},
}
LAB_SUMMARY = {
    "label": "made-up-run",
    "model_path": "/models/target.gguf",
    "canary_pass_all": False,
    "bench_run_identity": LAB_IDENTITY,
    "bench_summary": LAB_FIGURES,
    "launcher_identity": {
        "llama_cpp_commit": "abc1234",
        "extra_llama_args": "--spec-type draft-mtp --spec-draft-model /models/mtp.gguf "
        "--spec-draft-n-max 7 --spec-draft-device SYCL0",
        "ubatch_size": "512",
        "flash_attn": "off",
        "ggml_sycl_enable_vmm": "0",
        "ggml_sycl_disable_dnn": "<unset>",
        "llama_server": "/src/build/bin/llama-server",
        "oneapi_device_selector": "level_zero:0",
        "port": "18260",
    },
}
LAB_REQUESTS = {
    "run_identity": LAB_IDENTITY,
    "summary": LAB_FIGURES,
    "rows": [{"tok_s_after_ttft": rate} for rate in (90.0, 91.0, 92.0)],
}


def paddock(*arguments):
    """In this process. What the command line would print as an error is raised."""
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def import_text(folder, text, name="results.txt", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    counts = json.loads(paddock("import", folder / name, "--json").stdout)
    return counts["imported"], counts["skipped"]


def listed(*arguments):
    return json.loads(paddock("imports", "--json", *arguments).stdout)
