# 2-datasets.yaml in small, for a CPU and a few minutes. `draft-simple` with a smaller model stands
# in for DFlash2, an 8-bit cache for the second quantisation, and Paddock's own model-written
# samples for the published sets. So few problems show the tables, and prove nothing of accuracy.
# These models can't think, so the table for `thinking: on` is missing.
name: datasets-small
devices: cpu

builds:
  # The quickstart's build and models, so that nothing is compiled or downloaded twice.
  main:
    pypi: llama-cpp-python==0.3.38
    sha256: 0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f

models:
  target:
    hf: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
  drafter:
    hf: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac

base:
  model: target
  # One thread, so that whatever else this machine does disturbs it less.
  flags: {threads: 1}

configs:
  plain: {}
  plain-q8-cache:
    flags: {cache-type-k: q8_0}
  draft:
    draft: drafter
    flags: {spec-type: draft-simple}
    sweep: {spec-draft-n-max: [2, 4]}

baseline: fastest-plain

workloads:
  math:
    dataset: sample-math
    limit: 2
    per_round: 1
    tokens: 12
    score_tokens: 96
    thinking: off
    configs: &scored [plain, plain-q8-cache, draft/spec-draft-n-max=2]
  # In HumanEval's shape, so the answers copy their prompts. `run_code` lets them run, confined.
  functions:
    dataset: sample-functions
    limit: 1
    tokens: 12
    score_tokens: 96
    thinking: off
    run_code: on
    configs: *scored
  # Two kinds of content, under every config.
  chat: {dataset: sample-chat, limit: 2, tokens: 8, thinking: off}

# These keep it short.
rounds: 2
canary: off
promotion: off
