# 1-draft-length.yaml in small, for a CPU and a few minutes. `draft-simple` with a smaller model
# stands in for DFlash, which has no drafter for these models. On a CPU, expect it to lose.
name: draft-length-small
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
  draft:
    draft: drafter
    flags: {spec-type: draft-simple}
    sweep: {spec-draft-n-max: [1, 2, 4]}

baseline: plain

workloads:
  mixed: {suite: mixed, tokens: 12}

# These keep it short.
rounds: 2
canary: off
promotion: off
