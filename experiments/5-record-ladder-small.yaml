# 5-record-ladder.yaml in small, for a CPU and a few minutes. `draft-simple` with a smaller model
# stands in for MTP. It sets the record that 5-record-ladder-next-small.yaml starts from.
name: record-ladder-small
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
  draft: drafter
  # One thread, so that whatever else this machine does disturbs it less.
  flags: {threads: 1, spec-type: draft-simple, spec-draft-n-max: 2}

configs:
  first: {}
  deeper:
    flags: {spec-draft-n-max: 7}

workloads:
  ladder: {prompt_tokens: 64, tokens: 16, per_round: 2, metric: first_request_tps}

# These keep it short.
rounds: 2
canary: off
budget: 3m
