apiVersion: v1
kind: Service
metadata:
  name: rbac-operator-admission
  namespace: rbac-operator-system
spec:
  selector:
    app.kubernetes.io/name: rbac-operator
  ports:
  - name: https
    port: 443
    targetPort: webhook
