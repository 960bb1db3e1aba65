apiVersion: apps/v1
kind: Deployment
metadata:
  name: rbac-operator
  namespace: rbac-operator-system
  labels:
    app.kubernetes.io/name: rbac-operator
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: rbac-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rbac-operator
    spec:
      serviceAccountName: rbac-operator
      # Longer than the 30 seconds that reconciles get to finish, while the webhook serves on.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: rbac-operator
      containers:
      - name: operator
        image: rbac-operator
        args: [--leader-elect, --http-addr=0.0.0.0:8080, --webhook-addr=0.0.0.0:9443]
        ports:
        - name: http
          containerPort: 8080
        - name: webhook
          containerPort: 9443
        livenessProbe:
          httpGet:
            path: /healthz
            port: http
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          periodSeconds: 5
        resources:
          requests:
            cpu: 10m
            memory: 64Mi
          limits:
            memory: 512Mi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
