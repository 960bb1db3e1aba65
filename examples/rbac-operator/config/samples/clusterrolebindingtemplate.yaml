# The group auditors can view the whole cluster.
apiVersion: rbac.crdsmith.io/v1
kind: ClusterRoleBindingTemplate
metadata:
  name: auditors
spec:
  clusterRoleName: view
  subjects:
  - kind: Group
    name: auditors
