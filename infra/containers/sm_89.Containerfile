# NVIDIA Ada (L4, RTX 40). Paddock picks the architecture, so this serves sm_50 to sm_120 alike.
#   podman build -t paddock-sm_89 -f infra/containers/sm_89.Containerfile infra/containers
FROM docker.io/nvidia/cuda:12.8.1-devel-ubuntu24.04

RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ccache \
 && rm -rf /var/lib/apt/lists/*
