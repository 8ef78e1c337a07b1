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

configs:
  plain: {}
  draft:
    draft: drafter
    flags: {spec-type: draft-simple, spec-draft-n-max: 2}

baseline: plain

workloads:
  # llama-bench can't speculate, so it gets the plain config only.
  bench:
    llama_bench: {pp: 64, tg: 16, repetitions: 2}
    configs: plain
  context: {prompt_tokens: 64, tokens: 12, per_round: 1, depths: [0, 128, 384]}

# These keep it short.
rounds: 2
canary: off
promotion: off
