# tenon init deploy/kubernetes/secrets && kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tenon
labels:
  - pairs:
      app.kubernetes.io/name: tenon
    includeSelectors: true
resources:
  - namespace.yaml
  - data.yaml
  - coordinator.yaml
  - worker.yaml
# Set newName to where you pushed the image.
images:
  - name: tenon
    newName: registry.example.com/tenon
    newTag: 0.1.0
# The secret's name holds a hash of these files, so new credentials restart the pods.
secretGenerator:
  - name: credentials
    files:
      - secrets/token
      - secrets/cert.pem
      - secrets/key.pem
