apiVersion: v1
kind: Service
metadata:
  name: coordinator
spec:
  selector:
    app.kubernetes.io/component: coordinator
  ports:
    - {name: grpc, port: 7070, targetPort: grpc}
    - {name: https, port: 7080, targetPort: https}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: coordinator
spec:
  # Always one. Its replacement takes up the running jobs from the journal.
  replicas: 1
  serviceName: coordinator
  selector:
    matchLabels:
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: coordinator
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: coordinator
          image: tenon
          args:
            - coordinator
            - --listen=0.0.0.0:7070
            - --http=0.0.0.0:7080
            - --root=/data
          ports:
            - {name: grpc, containerPort: 7070}
            - {name: https, containerPort: 7080}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: credentials, mountPath: /etc/tenon, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: state, mountPath: /var/lib/tenon}
      volumes:
        - name: credentials
          secret: {secretName: credentials, defaultMode: 0440}
        - name: data
          persistentVolumeClaim: {claimName: data}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 5Gi
