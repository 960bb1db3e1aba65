apiVersion: v1
kind: ServiceAccount
metadata:
  name: rbac-operator
  namespace: rbac-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rbac-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rbac-operator}
subjects:
- {kind: ServiceAccount, name: rbac-operator, namespace: rbac-operator-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rbac-operator
  namespace: rbac-operator-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rbac-operator}
subjects:
- {kind: ServiceAccount, name: rbac-operator, namespace: rbac-operator-system}
