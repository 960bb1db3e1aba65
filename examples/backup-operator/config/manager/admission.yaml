apiVersion: v1
kind: Service
metadata:
  name: backup-operator-admission
  namespace: backup-operator-system
spec:
  selector:
    app.kubernetes.io/name: backup-operator
  ports:
  - name: https
    port: 443
    targetPort: webhook
