# Which settings hold the record for Gemma 4 26B with MTP on one Arc Pro B70?
# This sets the first record. 5-record-ladder-next.yaml then climbs from it, and
# 5-record-ladder-small.yaml asks the same on a CPU.
name: record-ladder
devices: B70

builds:
  # A working tree, as it is at submission: c926ad098 with the lab's own changes, which read the
  # LLAMA_MTP_* variables below. Upstream ignores those. The path is a placeholder.
  lab: {path: ~/src/llama.cpp}

models:
  # These paths are placeholders. Point them at your own files.
  target: {path: ~/models/gemma-4-26B-A4B-it-UD-Q8_K_XL.gguf}
  drafter: {path: ~/models/mtp-gemma-4-26B-A4B-it.gguf}

base:
  model: target
  draft: drafter
  flags: >
    -ngl 999 -c 8192 -b 512 -t 16 -fa off --ctx-checkpoints 0
    --spec-type draft-mtp --spec-draft-n-max 7 --spec-draft-n-min 2 --spec-draft-p-min 0.12
    --no-spec-draft-backend-sampling --spec-draft-threads 32 --spec-draft-threads-batch 32
  env: {LLAMA_MTP_DRAFT_PROFILE: 1}

configs:
  top-k:
    env: {LLAMA_MTP_DRAFT_FAST_TOPK: 1}
  top-k-tuned:
    flags: {ubatch-size: 512, poll: 100}
    env: {LLAMA_MTP_DRAFT_FAST_TOPK: 1, GGML_SYCL_ENABLE_VMM: 0}
  argmax-tuned:
    flags: {ubatch-size: 512, poll: 100}
    env: {LLAMA_MTP_DRAFT_FAST_ARGMAX: 1, LLAMA_MTP_DRAFT_FAST_TOPK: 0, GGML_SYCL_ENABLE_VMM: 0}
  # No rival for the record. The others' greedy output is held against it.
  plain:
    draft: null
    flags: {spec-type: null}

workloads:
  # Eight requests of exactly this shape, each with new text and nothing cached. The first request
  # decides; the mean after the first token, and the wall rate, are shown beside it.
  ladder:
    prompt_tokens: 588
    tokens: 512
    per_round: 8
    thinking: off
    metric: first_request_tps

# Checked answers that a config must get as right as the baseline does.
canary: {repeats: 32}
promotion: {margin: 1%}
budget: 3h
