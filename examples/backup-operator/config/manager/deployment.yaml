apiVersion: v1
kind: Namespace
metadata:
  name: backup-operator-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backup-operator
  namespace: backup-operator-system
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: backup-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: backup-operator}
    spec:
      serviceAccountName: backup-operator
      # Longer than the 30 seconds that reconciles get to finish.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: operator
        # Build it from the Containerfile, and name your registry here.
        image: backup-operator:0.1.0
        args: ["--store=$(STORE_URL)", "--leader-elect", "--http-addr=:8080", "--admission"]
        # You make this Secret. It holds STORE_URL, such as s3://bucket/path, and the AWS_ variables for that store.
        envFrom:
        - secretRef: {name: backup-store}
        ports:
        - {name: http, containerPort: 8080}
        - {name: webhook, containerPort: 9443}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
        readinessProbe:
          httpGet: {path: /readyz, port: http}
        resources:
          requests: {cpu: 10m, memory: 32Mi}
          limits: {memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
