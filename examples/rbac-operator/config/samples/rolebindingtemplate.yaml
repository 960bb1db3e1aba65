apiVersion: v1
kind: Namespace
metadata:
  name: shop-dev
  labels:
    team: shop
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop-prod
  labels:
    team: shop
---
# The group shop-developers can view every namespace labelled team=shop, for as long as it has that label.
apiVersion: rbac.crdsmith.io/v1
kind: RoleBindingTemplate
metadata:
  name: shop-viewers
  namespace: default
spec:
  targetNamespaces:
    matchLabels:
      team: shop
  clusterRoleName: view
  subjects:
  - kind: Group
    name: shop-developers
  autoCleanup: true
