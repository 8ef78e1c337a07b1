# Which draft length is fastest for Qwen3.6-35B-A3B on an MI50, and is the output still the same?
# 1-draft-length-small.yaml asks the same on a CPU.
name: draft-length
devices: gfx906

builds:
  main: {git: https://github.com/ggml-org/llama.cpp, ref: master}

models:
  # These paths are placeholders. Point them at your own files.
  target: {path: ~/models/Qwen3.6-35B-A3B-Q5_K_M.gguf}
  block-16: {path: ~/models/Qwen3.6-35B-A3B-DFlash.gguf}
  block-20: {path: ~/models/Qwen3.6-35B-A3B-DFlash-block20.gguf}

base:
  model: target
  flags: {n-gpu-layers: 999, flash-attn: on}

configs:
  plain: {}
  dflash:
    draft: block-16
    flags: {spec-type: draft-dflash}
    sweep: {spec-draft-n-max: [2, 3, 4, 5, 7, 10, 15]}
  # DFlash drafts no further than its block, so a longer draft needs the wider drafter.
  dflash-block-20:
    draft: block-20
    flags: {spec-type: draft-dflash, spec-draft-n-max: 19}

  # The other kinds of speculation are swept in the same way:
  # small-model:
  #   draft: a-small-model-of-the-same-vocabulary
  #   flags: {spec-type: draft-simple, spec-draft-n-max: 8}
  #   sweep: {spec-draft-n-min: [0, 2], spec-draft-p-min: [0, 0.5, 0.75]}
  # embedded-mtp:
  #   flags: {spec-type: draft-mtp}
  #   sweep: {spec-draft-n-max: [1, 2, 3]}
  # n-gram:                      # These ignore spec-draft-n-max, and have lengths of their own.
  #   flags: {spec-type: ngram-mod}
  #   sweep: {spec-ngram-mod-n-max: [48, 64]}

baseline: plain

workloads:
  # One prompt each of chat, reasoning, math, code, factual and creative; new ones in each round.
  mixed: {suite: mixed, tokens: 256, temperature: 0, ignore_eos: on}

# Greedy output is held against plain's. A split at a top-2 gap above this many nats is an alarm.
determinism: {wide_gap: 0.5}

# Every length three times, for the whole curve. Without this, slow ones are dropped early.
rounds: 3
budget: 2h
