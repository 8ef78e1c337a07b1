# 5-record-ladder-next.yaml in small, with `draft-simple` standing in for MTP. It starts from the
# record that 5-record-ladder-small.yaml sets, so run that first, and holds only its changes.
name: record-ladder-next-small

base:
  from: {record: cpu SmolLM2 ladder}

configs:
  unchanged: {}
  # On a CPU this drafter costs more than it saves, so this should take the record.
  no-drafter:
    draft: null
    flags: {spec-type: null, spec-draft-n-max: null}

rounds: 2
budget: 2m
