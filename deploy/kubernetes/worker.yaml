apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: worker
    spec:
      # On SIGTERM a worker drains for up to 25 seconds.
      terminationGracePeriodSeconds: 30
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
        - name: worker
          image: tenon
          args:
            - worker
            - --coordinator=coordinator:7070
            - --listen=0.0.0.0:7070
            # Behind a Service, the coordinator may see a node's address in place of the pod's.
            - --advertise=$(POD_IP)
            - --http=0.0.0.0:7080
            - --root=/data
            - --scratch=/scratch
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: grpc, containerPort: 7070}
            - {name: https, containerPort: 7080}
          # A worker takes its threads and its memory budget from these limits.
          resources:
            limits: {cpu: "2", memory: 4Gi}
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          # Ready means attached to the coordinator, which holds back a rollout that cannot attach.
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: credentials, mountPath: /etc/tenon, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - name: credentials
          secret: {secretName: credentials, defaultMode: 0440}
        - name: data
          persistentVolumeClaim: {claimName: data}
        - name: scratch
          emptyDir: {}
