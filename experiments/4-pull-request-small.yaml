# 4-pull-request.yaml in small, for a CPU and a few minutes. `draft-simple` with a smaller model
# stands in for DFlash2. Both sides are the same source, since a second one would take long to
# compile: so the right answer is the same accepted length, and every cell inside the noise.
name: pull-request-small
devices: cpu

builds:
  # The quickstart's build and models, so that nothing is compiled or downloaded twice.
  before: &quickstart
    pypi: llama-cpp-python==0.3.38
    sha256: 0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f
  after: *quickstart

models:
  target:
    hf: HuggingFaceTB/SmolLM2-360M-Instruct
    revision: a10cc1512eabd3dde888204e902eca88bddb4951
  drafter:
    hf: HuggingFaceTB/SmolLM2-135M-Instruct
    revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac

compare: {base: before, head: after}

base:
  # One thread, so that whatever else this machine does disturbs it less.
  flags: {threads: 1}

configs:
  draft:
    model: target
    draft: drafter
    flags: {spec-type: draft-simple, spec-draft-n-max: 3, spec-draft-sampling: probabilistic}

workloads:
  mixed:
    suite: mixed
    limit: 1
    tokens: 12
    sweep: {temperature: [0, 1]}

rounds: 2
canary: off
promotion: off
