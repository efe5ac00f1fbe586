# What the Linux packages are built with. The libraries among these are bundled.
name: tintype-linux-package
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake>=3.28
  - ninja
  - nasm
  - pkg-config
  - patchelf
  - python
  - onednn=3.*=omp*
  - openssl=3
  - libsqlite=3.54.*=*_10* # The build without ICU.
  - fontconfig
  - freetype
  - expat
  - font-ttf-dejavu-sans-mono
  - at-spi2-core
  - glib
  - zlib # Only for glib's pkg-config file.
  - libxkbcommon
  - wayland
  - xcb-util
  - xcb-util-cursor
  - xcb-util-image
  - xcb-util-keysyms
  - xcb-util-renderutil
  - xcb-util-wm
  - xorg-xorgproto
