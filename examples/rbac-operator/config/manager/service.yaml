apiVersion: v1
kind: Service
metadata:
  name: rbac-operator-webhook
  namespace: rbac-operator-system
spec:
  selector:
    app.kubernetes.io/name: rbac-operator
  # A pod is ready once its caches are filled, and filling them needs this webhook while objects are stored as v1alpha1.
  publishNotReadyAddresses: true
  ports:
  - name: https
    port: 443
    targetPort: webhook
