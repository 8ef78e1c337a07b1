# Intel Arc. The base image holds oneMKL and oneDNN, and sets oneAPI's variables with ENV, which
# matters: Paddock replaces an image's entry point. A card newer than the image's GPU runtime
# needs a later tag.
#   docker build -t paddock-sycl -f infra/containers/sycl.Containerfile infra/containers
ARG ONEAPI=2026.2.0-devel-ubuntu24.04
FROM docker.io/intel/deep-learning-essentials:${ONEAPI}

RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ccache \
 && rm -rf /var/lib/apt/lists/*
