# The inputs and outputs. Every pod mounts it, so it needs a class such as NFS or CephFS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 100Gi
