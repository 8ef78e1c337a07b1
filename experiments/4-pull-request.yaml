# Does pull request 30663, probabilistic drafts for DFlash2, raise the accepted length and the
# speed? Three cards, two models and eleven temperatures make 66 cells.
# `paddock compare --pr N 4-pull-request.yaml` asks the same of another pull request, and
# 4-pull-request-small.yaml shows the tables on a CPU.
name: pull-request
# GB10 is the DGX Spark's. Each model of card is a contest of its own.
devices: [RTX 5090, GB10, RTX PRO 6000]

builds:
  # The commit that the pull request branched from, so that nothing else differs.
  before: {git: https://github.com/ggml-org/llama.cpp, pr: 30663, side: base}
  after: {git: https://github.com/ggml-org/llama.cpp, pr: 30663, side: head}

# Every config runs on both builds, with the same prompts and seeds. Each round has new ones.
compare: {base: before, head: after}

models:
  # These paths, with their quantisations, are placeholders. Point them at your own files. Muse's
  # are in meta-models/Muse-Glimmer-30B-GGUF and z-lab/Muse-Glimmer-30B-DFlash2-GGUF on the hub.
  qwen: {path: ~/models/Qwen3.8-27B-Q4_K_M.gguf}
  qwen-drafter: {path: ~/models/Qwen3.8-27B-DFlash2-Q4_K_M.gguf}
  muse: {path: ~/models/Muse-Glimmer-30B-Q4_K_M.gguf}
  muse-drafter: {path: ~/models/Muse-Glimmer-30B-DFlash2-Q4_K_M.gguf}

matrix:
  - {model: qwen, draft: qwen-drafter}
  - {model: muse, draft: muse-drafter}

configs:
  dflash2:
    draft: qwen-drafter   # Each matrix entry puts its own in this place.
    flags:
      n-gpu-layers: 999
      flash-attn: on
      spec-type: draft-dflash
      spec-draft-n-max: 7   # The pull request names neither its draft length nor its prompts.
      spec-draft-sampling: probabilistic

workloads:
  mixed:
    suite: mixed
    tokens: 256
    sweep: {temperature: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]}

# Sampled text is noisy, and the gains in question are a few percent.
rounds: 12
# A question about a change, and no bid for a record.
promotion: off
