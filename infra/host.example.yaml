# What belongs to one machine. Copy it to ~/.config/paddock/host.yaml; every key is optional.
# A joined host reads it when it joins: run `paddock down` and `paddock join` after a change.

# Unique in the cluster. A spec can use it as a selector. By default the machine's own name.
name: mi50-box

# Models don't travel. One that a spec names is looked for here, by file name, and held to its hash.
model_folders: [/srv/models, ~/models]

# `host`: one trial at a time, since neighbours share the CPU. `card`: all cards measure at once,
# except beside a config that leaves weights to the CPU.
one_trial_per: host

builds:
  jobs: 8
  hip: {root: /opt/rocm-6.3.4}

# Stopped while its cards are measured, and started again afterwards, whatever happens.
services:
  - name: llama-swap
    devices: gfx906
    stop: sudo -n systemctl stop llama-swap
    start: sudo -n systemctl start llama-swap
    health: systemctl is-active --quiet llama-swap

# Apprise URLs. Only the machine that runs the scheduler sends to them.
# notify:
#   - url: ntfys://ntfy.sh/my-topic
#     events: [record, regression, finished]

timeouts:
  load_s: 900
  silence_s: 600
