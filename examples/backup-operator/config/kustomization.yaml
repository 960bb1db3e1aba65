# kubectl apply --server-side -k examples/backup-operator/config
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- crd/bases/ornek.com_yedeks.yaml
- rbac/role.yaml
- rbac/account.yaml
- manager/deployment.yaml
- manager/admission.yaml
- webhook/manifests.yaml
