# Intel Arc. The whole oneAPI Toolkit is the base, as Deep Learning Essentials has had no oneDNN
# since 2026.0. It sets oneAPI's variables with ENV, which matters: Paddock replaces an image's
# entry point. A card newer than the image's GPU runtime needs a later tag.
#   podman build -t paddock-sycl -f infra/containers/sycl.Containerfile infra/containers
ARG ONEAPI=2026.1.0-devel-ubuntu24.04
FROM docker.io/intel/oneapi-toolkit:${ONEAPI}

RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ccache \
 && rm -rf /var/lib/apt/lists/* \
 && ls "$DNNLROOT"/lib/cmake/dnnl/dnnl-config.cmake > /dev/null
