# kubectl apply --server-side -k examples/rbac-operator/config
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# In the order below, so that no template can be written before the guard exists. kubectl warns that it obeys this.
sortOptions:
  order: fifo
resources:
- guard/policy.yaml
- manager/namespace.yaml
- crd/bases/rbac.crdsmith.io_clusterrolebindingtemplates.yaml
- crd/bases/rbac.crdsmith.io_rolebindingtemplates.yaml
- rbac/role.yaml
- rbac/account.yaml
- manager/deployment.yaml
- manager/service.yaml
- manager/admission.yaml
- webhook/manifests.yaml
images:
- name: rbac-operator
  newName: localhost/rbac-operator
  newTag: 0.1.0
