# The CPU backend, for a host without a compiler.
#   podman build -t paddock-cpu -f infra/containers/cpu.Containerfile infra/containers
FROM docker.io/library/debian:12-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ccache \
 && rm -rf /var/lib/apt/lists/*
