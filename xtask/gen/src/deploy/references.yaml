# Where objects are named that kustomize doesn't know of, so that an overlay's `namespace` and `namePrefix` reach them.
nameReference:
- kind: Service
  version: v1
  fieldSpecs:
  - kind: CustomResourceDefinition
    path: spec/conversion/webhook/clientConfig/service
  - kind: Deployment
    path: spec/template/spec/containers/args
- kind: Namespace
  version: v1
  fieldSpecs:
  - kind: MutatingWebhookConfiguration
    path: webhooks/namespaceSelector/matchExpressions/values
  - kind: ValidatingWebhookConfiguration
    path: webhooks/namespaceSelector/matchExpressions/values
- kind: MutatingWebhookConfiguration
  fieldSpecs:
  - kind: ClusterRole
    path: rules/resourceNames
  - kind: Deployment
    path: spec/template/spec/containers/args
- kind: ValidatingWebhookConfiguration
  fieldSpecs:
  - kind: ClusterRole
    path: rules/resourceNames
  - kind: Deployment
    path: spec/template/spec/containers/args
