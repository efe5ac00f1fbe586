# The shader compiler and the headers. The loader comes with the user's driver.
name: tintype-vulkan
channels:
  - conda-forge
  - nodefaults
dependencies:
  - shaderc
  - libvulkan-headers
