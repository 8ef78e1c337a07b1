"""llama-server's flags that stand for a model and its settings, as in llama.cpp's arg.cpp."""


def _coder(size: str) -> tuple[str, str]:
    return f"ggml-org/Qwen2.5-Coder-{size}-Q8_0-GGUF", f"qwen2.5-coder-{size.lower()}-q8_0.gguf"


_FIM = "-hf {} -hff {} -ub 1024 -b 1024 -c 0 --cache-reuse 256"
_DRAFTER = " -hfd {} -md {}".format(*_coder("0.5B"))
_OSS = "-ub 2048 -b 32768 -np 2 -c 262144 --temp 1 --top-p 1 --top-k 0 --min-p 0.01 --jinja"

SHORTHANDS = {
    **{f"fim-qwen-{s.lower()}-default": _FIM.format(*_coder(s)) for s in ("1.5B", "3B", "7B")},
    **{f"fim-qwen-{s.lower()}-spec": _FIM.format(*_coder(s)) + _DRAFTER for s in ("7B", "14B")},
    "fim-qwen-30b-default": _FIM.format(
        "ggml-org/Qwen3-Coder-30B-A3B-Instruct-Q8_0-GGUF", "qwen3-coder-30b-a3b-instruct-q8_0.gguf"
    ),
    "gpt-oss-20b-default": f"-hf ggml-org/gpt-oss-20b-GGUF -hff gpt-oss-20b-mxfp4.gguf {_OSS}",
    "gpt-oss-120b-default": f"-hf ggml-org/gpt-oss-120b-GGUF {_OSS}",
    "vision-gemma-4b-default": "-hf ggml-org/gemma-3-4b-it-qat-GGUF -c 0 --jinja",
    "vision-gemma-12b-default": "-hf ggml-org/gemma-3-12b-it-qat-GGUF -c 0 --jinja",
}
