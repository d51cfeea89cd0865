# The toolchain and libraries that ./dev installs where a conda tool is on the PATH.
name: tenon
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=15.3.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - pkg-config=0.29.2
  - python=3.11

  - libgrpc=1.82.1
  - libprotobuf=7.35.1
  - libabseil=20260526.0
  - openssl=3.6.5
  - zlib=1.3.2
  - libhwy=1.4.0
  - xxhash=0.8.3
  - simdjson=4.6.11
  - libutf8proc=2.11.3
  - cli11=2.7.2
  - spdlog=1.17.0
  - cpp-httplib=0.43.2
  - libsqlite=3.54.1

  - gtest=1.18.0

  - clang-tools=22.1.0
  - clang-22=22.1.5
  - shellcheck=0.11.0
  - ruff=0.16.9
  - mypy=2.3.0
