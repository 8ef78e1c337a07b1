"""Keys of a workload that can't hold together, once its swept values are settled."""

from collections.abc import Iterator

from orchestrator.spec.workload_section import WorkloadSpec

_FOR_LLAMA_BENCH = {"llama_bench", "depths", "configs", "sweep"}
_FOR_FILES = ("score", "score_tokens", "run_code")
_NEED_NO_DECODING = ("prefill_tps", "wall_tps", "ttft_ms")


def contradictions(workload: WorkloadSpec) -> Iterator[tuple[str, str]]:
    """Each key at fault, and what to do about it."""
    if len(set(workload.depths)) < len(workload.depths):
        yield "depths", "holds a depth twice, and the two would share a lane. Keep one."
    if workload.llama_bench:
        for key in sorted(workload.model_fields_set - _FOR_LLAMA_BENCH):
            yield key, "does not apply to llama-bench, whose tests are set with pp and tg."
        return
    if workload.tokens < 2 and workload.metric not in _NEED_NO_DECODING:
        yield "tokens", f"{workload.metric} needs at least 2 tokens."
    if workload.concurrency > 1 and any(workload.depths):
        yield "concurrency", "can't be combined with depths. Make two workloads."
    if workload.per_round and workload.per_round < workload.concurrency:
        yield "per_round", f"must be at least the concurrency, {workload.concurrency}."
    if workload.source == "prompt_tokens" and workload.limit and workload.per_round:
        yield "limit", "for seeded text, it means the same as per_round. Keep one."
    if not (workload.dataset or isinstance(workload.prompts, str)):
        for key in (key for key in _FOR_FILES if getattr(workload, key)):
            yield key, "needs problems with answers. Use dataset."
        if workload.per_round and workload.source != "prompt_tokens":
            yield "per_round", "goes with a file or seeded text. Use limit."
    elif workload.score is False:
        for key in (key for key in _FOR_FILES if getattr(workload, key)):
            yield key, "has no effect with score: off. Remove one."
