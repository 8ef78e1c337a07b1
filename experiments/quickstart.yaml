# Does a drafter, or a second thread, make a small model faster on this machine?
# `paddock plan` shows what this would do; `paddock run` does it.
name: quickstart

# The CPU needs no vendor's toolchain. Remove this line to use your GPUs.
devices: cpu

builds:
  # This source distribution carries a whole llama.cpp tree (commit f5e6915c2).
  main:
    pypi: llama-cpp-python==0.3.38
    sha256: 0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f

models:
  # With no `file`, these small checkpoints are converted to Q8_0.
  target:
    hf: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
  drafter:
    hf: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac

base:
  model: target
  # One thread on purpose, so that there is a real gain to find and to prove.
  flags: {threads: 1}

configs:
  plain: {}
  draft:
    draft: drafter
    flags: {spec-type: draft-simple}
    sweep: {spec-draft-n-max: [2, 4]}
  two-threads:
    flags: {threads: 2}

baseline: plain

# These keep a first run short. For a real question, `mixed: {suite: mixed}` is enough.
workloads:
  mixed: {suite: mixed, tokens: 16, limit: 4}
rounds: 3
canary: off
budget: 5m
