# 3-depth.yaml in small, for a CPU and a few minutes. `draft-simple` stands in for MTP, which these
# models lack: the smaller one drafts for the larger, and for itself.
name: depth-small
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

matrix: [{model: target}, {model: drafter}]

base:
  # One thread, so that whatever else this machine does disturbs it less.
  flags: {threads: 1}

configs:
  plain: {}
  draft:
    draft: drafter
    flags: {spec-type: draft-simple}
    sweep: {spec-draft-n-max: [1, 2]}

baseline: plain

workloads:
  # llama-bench can't speculate, so it gets the plain config only.
  bench:
    llama_bench: {pp: 32, tg: 8, repetitions: 2}
    configs: plain
  mixed: {suite: mixed, limit: 2, tokens: 8}
  context:
    prompt_tokens: 64
    tokens: 8
    per_round: 1
    depths: [0, 64, 192]
    configs: draft/spec-draft-n-max=2

# These keep it short. One round gives no intervals.
rounds: 1
canary: off
determinism: off
promotion: off
