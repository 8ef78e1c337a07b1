"""One name for each llama.cpp setting, however it was spelled.

Merging, fingerprints and lanes need this without a build at hand. What a particular build
accepts is read from its own --help, in dialect.py.
"""

import re
from collections.abc import Container, Mapping

from agents.protocol.config import FlagValue

# The first name of each line is the one that fingerprints and lanes use: never change it.
_SPELLINGS = """
threads t
threads-batch tb
cpu-mask C
cpu-range Cr
cpu-mask-batch Cb
cpu-range-batch Crb
ctx-size c
n-predict n predict
batch-size b
ubatch-size ub
flash-attn fa
escape e
kv-offload kvo
no-kv-offload nkvo
no-repack nr
cache-type-k ctk
cache-type-v ctv
defrag-thold dt
load-mode lm
lazy-mode lzm
direct-io dio
no-direct-io ndio
device dev
override-tensor ot
cpu-moe cmoe
n-cpu-moe ncmoe
n-cpu-ffn ncffn
n-gpu-layers ngl gpu-layers
split-mode sm
tensor-split ts
main-gpu mg
fit-target fitt
fit-ctx fitc
model m
shard ple
model-url mu
docker-repo dr
hf-repo hf hfr
hf-file hff
hf-token hft
help h usage
cache-list cl
verbose v log-verbose
verbosity lv log-verbosity
seed s
sampler-seq sampling-seq
temp temperature
top-n-sigma top-nsigma
typical typical-p
logit-bias l
json-schema j
json-schema-file jf
backend-sampling bs
spec-draft-type-k ctkd cache-type-k-draft
spec-draft-type-v ctvd cache-type-v-draft
spec-draft-hf hfd hfrd hf-repo-draft
spec-draft-threads td threads-draft
spec-draft-threads-batch tbd threads-batch-draft
spec-draft-cpu-mask Cd cpu-mask-draft
spec-draft-cpu-range Crd cpu-range-draft
spec-draft-cpu-strict cpu-strict-draft
spec-draft-prio prio-draft
spec-draft-poll poll-draft
spec-draft-cpu-mask-batch Cbd cpu-mask-batch-draft
spec-draft-cpu-strict-batch cpu-strict-batch-draft
spec-draft-prio-batch prio-batch-draft
spec-draft-poll-batch poll-batch-draft
spec-draft-override-tensor otd override-tensor-draft
spec-draft-cpu-moe cmoed cpu-moe-draft
spec-draft-n-cpu-moe spec-draft-ncmoe ncmoed n-cpu-moe-draft
spec-draft-n-max draft-max draft draft-n
spec-draft-n-min draft-min draft-n-min
spec-draft-p-split draft-p-split
spec-draft-p-min draft-p-min
spec-draft-device devd device-draft
spec-draft-ngl ngld gpu-layers-draft n-gpu-layers-draft
spec-draft-model md model-draft
ctx-size-draft cd
lookup-cache-static lcs
lookup-cache-dynamic lcd
ctx-checkpoints ctxcp swa-checkpoints ctx-ckpt
checkpoint-min-step cms
cache-ram cram
kv-unified kvu
reverse-prompt r
special sp
parallel np
cont-batching cb
no-cont-batching nocb
mmproj mm
mmproj-url mmu
mmproj-auto
no-mmproj-auto no-mmproj
mmproj-device mmdev
alias a
webui ui
webui-config ui-config
webui-config-file ui-config-file
webui-mcp-proxy ui-mcp-proxy
agent ag
embedding embeddings
rerank reranking
timeout to
reasoning rea
slot-prompt-similarity sps
smart-expert-reduction ser
run-time-repack rtr
mla-use mla
attention-max-batch amb
fused-moe fmoe
fused-up-gate fug
fused-mul-multiadd mmad
offload-only-active-experts ooae
grouped-expert-routing ger
graph-reuse gr
graph-reduce-type grt
graph-attn-precision gap
merge-qkv mqkv
merge-up-gate-experts muge
k-cache-hadamard khad
v-cache-hadamard vhad
cache-type-k-first ctk-first
cache-type-k-last ctk-last
cache-type-v-first ctv-first
cache-type-v-last ctv-last
indexer-cache-type-k ictk
dsa-top-k dsatk
scheduler-async sas
transparent-huge-pages thp
cuda-params cuda
grp-attn-n gan
grp-attn-w gaw
system-prompt-file spf
"""
_LONG_NAME = {name: line.split()[0] for line in _SPELLINGS.split("\n") for name in line.split()}

FILE_FLAGS = frozenset(
    {
        "banned-string-file",
        "chat-template-file",
        "control-vector",
        "control-vector-scaled",
        "expiring-logit-bias-file",
        "grammar-file",
        "json-schema-file",
        "lookup-cache-static",
        "lora",
        "lora-scaled",
        "mmproj",
        "shard",
        "system-prompt-file",
    }
)

REPEATABLE_FLAGS = frozenset(
    {
        "control-vector",
        "control-vector-scaled",
        "dry-sequence-breaker",
        "logit-bias",
        "lora",
        "lora-scaled",
        "override-kv",
        "override-tensor",
        "reverse-prompt",
        "spec-draft-override-tensor",
        "spec-stage",
        "spec-type",
    }
)

_TRUTH = {"on": True, "true": True, "enabled": True, "off": False, "false": False}
_TRUTH["disabled"] = False
_DECIMAL = re.compile(r"-?\d*\.\d+")
_SCALE = re.compile(r"([: ]-?[\d.]+)?")


def bare(written: str) -> str:
    """The name without dashes in front; llama.cpp reads an underscore as a dash."""
    return written.lstrip("-").replace("_", "-")


def setting_of(name: str) -> tuple[str, bool]:
    """The setting that a flag controls, and whether the flag is its negative (`no-…`) form."""
    name = _LONG_NAME.get(name, name)
    if name.startswith("no-"):
        return _LONG_NAME.get(name[3:], name[3:]), True
    return name, False


def without_settings(
    flags: Mapping[str, FlagValue], settings: Container[str]
) -> dict[str, FlagValue]:
    """Under any of their spellings."""
    return {name: value for name, value in flags.items() if setting_of(name)[0] not in settings}


def as_switch(value: FlagValue) -> bool | None:
    if isinstance(value, bool):
        return value
    return _TRUTH.get(value.lower()) if isinstance(value, str) else None


def settings_of(flags: Mapping[str, FlagValue]) -> dict[str, FlagValue]:
    """The flags' meaning: `fa: on` equals `flash-attn: true`, and 0.10 equals 0.1."""
    settings: dict[str, FlagValue] = {}
    for name, value in flags.items():
        setting, negated = setting_of(name)
        if isinstance(value, tuple) and len(value) == 1:
            value = value[0]
        if (switch := as_switch(value)) is not None:
            value = switch != negated
        elif isinstance(value, str) and _DECIMAL.fullmatch(value):
            value = repr(float(value)).removesuffix(".0")
        settings[setting] = value
    return settings


def values_of(value: FlagValue | None) -> tuple[str, ...]:
    if isinstance(value, tuple):
        return value
    return (value,) if isinstance(value, str) else ()


def files_in(value: str) -> list[tuple[str, str]]:
    """Split a file flag's value, such as "a.gguf:0.5,b.gguf", into (path, scale suffix) pairs."""
    pairs = []
    for item in value.split(","):
        cut = next(at for at in range(len(item) + 1) if _SCALE.fullmatch(item, at))
        pairs.append((item[:cut], item[cut:]))
    return pairs


def files_named(flags: Mapping[str, FlagValue]) -> list[str]:
    return [
        path
        for setting, value in settings_of(flags).items()
        if setting in FILE_FLAGS
        for text in values_of(value)
        for path, _ in files_in(text)
    ]
