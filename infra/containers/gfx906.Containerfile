# AMD MI50, MI60 and Radeon VII. ROCm 6.3 is new enough for llama.cpp, and the last release whose
# rocBLAS has kernels for gfx906.
#   podman build -t paddock-gfx906 -f infra/containers/gfx906.Containerfile infra/containers
FROM docker.io/rocm/dev-ubuntu-24.04:6.3.4-complete

RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ccache \
 && rm -rf /var/lib/apt/lists/* \
 && ls /opt/rocm/lib/rocblas/library/*gfx906* > /dev/null

ENV ROCM_PATH=/opt/rocm
