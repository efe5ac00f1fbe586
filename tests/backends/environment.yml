# A software Vulkan driver with cooperative matrices, and the validation layers.
name: tintype-lavapipe
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mesa-lavapipe>=26
  - vulkan-validation-layers
