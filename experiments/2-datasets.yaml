# What does DFlash2 gain on a ternary 27B model on an L4, set by set, and what does it cost in
# accuracy? 2-datasets-small.yaml asks the same on a CPU.
name: datasets
# With two L4s the rounds are shared out, and the results say how well the cards agree.
devices: L4

builds:
  # Upstream can't load these weights. This is PrismML's fork with DFlash2 picked on top.
  prism: {git: https://github.com/NakliTechie/llama.cpp, ref: dflash2-on-prism}

models:
  # The targets' repository and the PTQ1_0 file's name are placeholders: check them on the hub.
  pq2: {hf: prism-ml/Ternary-Bonsai-2-27B-gguf, file: Ternary-Bonsai-2-27B-PQ2_0.gguf}
  ptq1: {hf: prism-ml/Ternary-Bonsai-2-27B-gguf, file: Ternary-Bonsai-2-27B-PTQ1_0.gguf}
  drafter:
    hf: naklitechie/Qwen3.8-27B-DFlash2-ternary-bonsai2
    file: Qwen3.8-27B-DFlash2-r3-Q4_K_M.gguf

base:
  model: pq2
  flags: -ngl 999 -fa on --jinja

configs:
  # The control for accuracy and determinism: the same weights, without speculation.
  plain: {}
  # A fair opponent for speed: another quantisation, which may be faster without a drafter.
  plain-ptq1: {model: ptq1}
  dflash2:
    draft: drafter
    flags: --spec-type draft-dflash -ngld 999
    sweep: {spec-draft-n-max: [3, 7]}
  n-gram:
    flags: --spec-type ngram-mod

baseline: fastest-plain

workloads:
  # Each set comes from the hub at submission. For a file here: `dataset: ~/sets/test.jsonl`.
  # A round times ten problems, and the next round the next ten. Each config also answers all of
  # them once, untimed, for its accuracy.
  gsm8k: &usual
    dataset: gsm8k
    limit: 100
    per_round: 10
    tokens: 512
    score_tokens: 2048
    thinking: off
  math-500: {<<: *usual, dataset: math-500}
  # `run_code` lets Paddock run what the model writes, confined, against each problem's tests.
  mbpp: {<<: *usual, dataset: mbpp, run_code: on}
  # Its answers copy much of the prompt, which flatters any speculation. The results say how much.
  humaneval: {<<: *usual, dataset: humaneval, run_code: on}
  # No score, but eight kinds of content, each with its own best draft length.
  mt-bench: {dataset: mt-bench, per_round: 8, tokens: 512, thinking: off}
  # Greedy thinking can fall into a loop. Such a prompt is dropped from every config, and listed.
  thinking:
    thinking: on
    limit: 30
    per_round: 3
    tokens: 1024
    score_tokens: 8192
    sweep: {dataset: [gsm8k, math-500]}

# Ten rounds go through each set once.
rounds: 10
