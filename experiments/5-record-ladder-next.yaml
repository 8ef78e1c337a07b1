# Does any one change beat the record that 5-record-ladder.yaml set?
# The card, build, models, flags, variables and workload all come from that record, so run that
# spec first. Results show each config as its difference from the record.
name: record-ladder-next

base:
  # Words from the lane's card, model and workload, or its id. `paddock leaderboard` lists them.
  from: {record: B70 gemma ladder}

builds:
  # A change to the source. The record's CMake options and backend stay. The path is a placeholder.
  lazy-copy: {path: ~/src/llama.cpp-lazy-copy}

configs:
  unchanged: {}
  no-profile:
    env: {LLAMA_MTP_DRAFT_PROFILE: null}
  deeper:
    sweep: {spec-draft-n-max: [8, 9]}
  lower-p-min:
    flags: {spec-draft-p-min: 0.10}
  verify-argmax:
    env: {LLAMA_SPEC_VERIFY_GREEDY_ARGMAX: 1}
  draft-threads:
    flags: {spec-draft-threads: 64}
  draft-batch-threads:
    flags: {spec-draft-threads-batch: 64}
  wider-batch:
    flags: {batch-size: 1024, ubatch-size: 1024}
  lazy-copy:
    build: lazy-copy
  # No rival for the record: the others' greedy output is held against it.
  plain:
    draft: null
    flags: {spec-type: null}

canary: {repeats: 32}
budget: 4h
