# What clients_test.py needs besides the toolchain.
name: tenon-clients
channels:
  - conda-forge
  - nodefaults
dependencies:
  - grpcurl=1.9.3
  - jq=1.8.2
