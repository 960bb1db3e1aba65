apiVersion: v1
kind: ServiceAccount
metadata:
  name: backup-operator
  namespace: backup-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: backup-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: backup-operator}
subjects:
- {kind: ServiceAccount, name: backup-operator, namespace: backup-operator-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: backup-operator
  namespace: backup-operator-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: backup-operator}
subjects:
- {kind: ServiceAccount, name: backup-operator, namespace: backup-operator-system}
