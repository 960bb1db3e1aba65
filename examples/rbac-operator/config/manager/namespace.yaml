apiVersion: v1
kind: Namespace
metadata:
  name: rbac-operator-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
