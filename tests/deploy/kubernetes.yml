# What kubernetes_test.py needs besides the toolchain.
name: tenon-kubernetes
channels:
  - conda-forge
  - nodefaults
dependencies:
  - etcd=3.4.16
  - kubernetes-client=1.34.3
  - kubernetes-server=1.34.3
