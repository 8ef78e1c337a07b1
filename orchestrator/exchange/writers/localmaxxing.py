"""A LocalMaxxing payload. It is only ever written out; what was not measured is omitted."""

import json
import re
from statistics import geometric_mean, mean

from pydantic import JsonValue

from agents.protocol.backends import BACKENDS
from agents.protocol.builds import GitSource
from agents.protocol.config import Metric
from agents.protocol.flags import settings_of
from agents.system.errors import InputError
from orchestrator.exchange.record_facts import RecordFacts
from orchestrator.exchange.serving import DEFAULT_ADDRESS, serving_of
from orchestrator.model.metrics import figure, speculation
from orchestrator.results.redaction import redacted

Payload = dict[str, JsonValue]

_LONGEST_NOTES = 2000
_ONE_OF = ("tokSPrefill", "ttftMs", "peakVramGb")


def localmaxxing_payload(facts: RecordFacts, hf_id: str | None) -> str:
    record, model = facts.record, facts.record.recipe.model
    if record.state == "retracted":
        raise InputError(f"Record {record.record_id} was retracted, so it is not for publishing.")
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", hf_id or model.repository):
        raise InputError(
            "LocalMaxxing needs the model's Hugging Face repository. Give it as --hf-id OWNER/NAME."
        )
    facts = redacted(facts)
    samples = [sample for trial in facts.trials for sample in trial]
    on_gpu, backend = facts.device.backend != "cpu", facts.prepared.build.backend
    source = facts.record.recipe.build.source
    commit = facts.prepared.build.commit or ""
    prompts = {sample.prompt_sha256 for sample in samples}
    payload = _measured(
        hfId=hf_id or model.repository,
        modelRevision=facts.prepared.model.revision if hf_id in (None, model.repository) else None,
        engineName="llama.cpp",
        engineCommit=commit if re.fullmatch(r"[0-9a-f]{7,64}", commit) else None,
        engineRepository=source.url
        if isinstance(source, GitSource) and re.match(r"https://[^@]*$", source.url)
        else None,
        backend=BACKENDS[backend].ggml_name.lower(),
        quantization=facts.prepared.model.quantisation,
        hardware=_hardware(facts),
        tokSOut=_figure(facts, "decode_tps"),
        tokSPrefill=_figure(facts, "prefill_tps"),
        ttftMs=_figure(facts, "ttft_ms"),
        peakVramGb=_gib(facts.peak_memory_bytes) if on_gpu else None,
        promptTokens=round(mean(sample.prompt_tokens for sample in samples)),
        outputTokens=round(mean(sample.output_tokens for sample in samples)),
        prefillTokens=round(mean(sample.cached_tokens for sample in samples)),
        promptSha256=prompts.pop() if len(prompts) == 1 and not facts.point.llama_bench else None,
        engineFlags=_engine_flags(facts),
        contextLength=facts.context_tokens if facts.point.llama_bench is None else None,
        notes=_notes(facts)[:_LONGEST_NOTES],
    )
    lacking = [key for key in ("tokSOut", "quantization") if key not in payload]
    lacking += [] if payload.keys() & _ONE_OF else [" or ".join(_ONE_OF)]
    if lacking:
        raise InputError(
            f"LocalMaxxing requires {' and '.join(lacking)}, which record {record.record_id} does "
            "not have. Export the record of a workload that a server answers, such as a suite."
        )
    return json.dumps(payload, indent=2) + "\n"


def _hardware(facts: RecordFacts) -> Payload:
    device, cards = facts.device, facts.record.recipe.cards
    if device.backend == "cpu":
        return {"hwClass": "CPU_ONLY", "cpu": re.sub(r" \(\d+ cores?\)$", "", device.model)}
    gib = facts.record.lane_fields.vram_gib
    return _measured(
        hwClass="DISCRETE_GPU", gpuName=device.model, gpuCount=cards, vramGb=gib and gib * cards
    )


def _engine_flags(facts: RecordFacts) -> Payload | None:
    if facts.point.llama_bench:
        return None
    settings = settings_of(facts.record.recipe.flags)
    cache_types = dict.fromkeys(str(settings.get(f"cache-type-{part}", "f16")) for part in "kv")
    samples = [sample for trial in facts.trials for sample in trial]
    drafts = speculation(samples)
    flags = _measured(
        commandSnippet=serving_of(facts, *DEFAULT_ADDRESS, exact=True).line,
        kvCacheDtype=next(iter(cache_types)) if len(cache_types) == 1 else None,
        concurrency=facts.point.concurrency,
        temperature=facts.point.temperature,
    )
    if drafts:
        flags["specDraftTokens"] = round(mean(s.drafted_tokens or 0 for s in samples))
        flags["specAcceptedTokens"] = round(mean(s.accepted_tokens or 0 for s in samples))
        flags["specAcceptanceRate"] = round(drafts.acceptance, 4)
        flags["specMeanAcceptedLength"] = round(drafts.mean_length, 3)
    return flags


def _figure(facts: RecordFacts, metric: Metric) -> float | None:
    if metric == facts.record.metric and facts.record.value:
        return round(facts.record.value, 2)
    values = [value for trial in facts.trials if (value := figure(metric, trial))]
    return round(geometric_mean(values), 2) if values else None


def _notes(facts: RecordFacts) -> str:
    record, point = facts.record, facts.point
    notes = [f"Measured by Paddock at {record.workload}, over {len(facts.trials)} fresh starts."]
    if record.low is not None and record.high is not None:
        notes.append(f"95% interval of {record.metric}: {record.low:.2f} to {record.high:.2f}.")
    if point.llama_bench:
        notes.append("By llama-bench, without a server.")
    elif point.prompts:
        notes.append("The same prompts were sent at each start.")
    if point.concurrency > 1:
        notes.append(f"Rates are totals over {point.concurrency} concurrent requests.")
    return " ".join([*notes, "Token counts are means for one request."])


def _gib(count_bytes: int | None) -> float | None:
    return round(count_bytes / 2**30, 2) if count_bytes else None


def _measured(**fields: JsonValue) -> Payload:
    return {name: value for name, value in fields.items() if value is not None}
