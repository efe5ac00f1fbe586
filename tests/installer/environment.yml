# For smoke.py.
name: tintype-smoke
channels:
  - conda-forge
  - nodefaults
dependencies:
  - numpy
  - pillow
  - psutil
