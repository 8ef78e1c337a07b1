# A new model on an MI50: how fast is it, which MTP draft length suits it, and how do prefill and
# decode hold up to 65,536 tokens of context, beside the model that it would replace?
# 3-depth-small.yaml asks the same on a CPU.
name: depth
devices: gfx906

builds:
  main: {git: https://github.com/ggml-org/llama.cpp, ref: 0eca4d4}

models:
  # Both carry their own MTP head. `paddock inspect MODEL --draft OTHER` shows why a drafter with
  # the full vocabulary can't serve the trimmed model.
  trimmed:
    hf: Elsephire/Qwen3.6-35B-A3B-vocabulary-trimming-GGUF
    file: qwen3.6-35B-vocabulary-trimming-Q4_K_S.gguf
  # This path is a placeholder. Point it at your own file.
  ornith: {path: ~/models/Ornith-35B-Q4_K_M.gguf}

# Every config runs with each model. The results list all that differs between the two.
matrix: [{model: trimmed}, {model: ornith}]

base:
  # Only flags that llama-bench takes too. Each point gets a context of its own size.
  flags: {n-gpu-layers: 999, flash-attn: on}

configs:
  plain: {}
  mtp:
    flags: {spec-type: draft-mtp}
    sweep: {spec-draft-n-max: [1, 2, 3, 4, 6]}

baseline: plain

workloads:
  # llama-bench can't speculate, so it gets the plain config only.
  bench: {llama_bench: [pp512, tg128], configs: plain}
  # The draft lengths, by kind of prompt.
  mixed: {suite: mixed, tokens: 256}
  # 512 new tokens of seeded text after each depth, then 128 out. The depth itself is not timed.
  context:
    prompt_tokens: 512
    tokens: 128
    per_round: 2
    depths: [0, 1024, 2048, 4096, 6144, 8192, 12288, 16384, 20480, 24576, 32768, 40960, 49152, 65536]
    configs: mtp/spec-draft-n-max=2

rounds: 3
