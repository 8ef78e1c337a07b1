# Vulkan with Mesa's drivers, for AMD and Intel. NVIDIA's driver comes from the host.
#   podman build -t paddock-vulkan -f infra/containers/vulkan.Containerfile infra/containers
FROM docker.io/library/ubuntu:26.04

RUN apt-get update \
 && apt-get install -y --no-install-recommends build-essential ccache \
    glslc libvulkan-dev spirv-headers mesa-vulkan-drivers libglvnd0 libegl1 libgl1 \
 && rm -rf /var/lib/apt/lists/*
