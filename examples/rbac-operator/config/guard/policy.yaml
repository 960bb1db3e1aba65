# Nobody gains through a template what they could not grant directly. The operator grants nothing without these two.
# They outlive a release as its CRDs do, or the next would grant the templates that were written in between.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: no-escalation.rbac.crdsmith.io
  annotations: {helm.sh/resource-policy: keep}
spec:
  failurePolicy: Fail
  matchConstraints:
    # Other versions are converted to v1 and then judged. "*" would miss the fields that they keep in annotations.
    matchPolicy: Equivalent
    resourceRules:
    - apiGroups: [rbac.crdsmith.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [rolebindingtemplates, clusterrolebindingtemplates]
  matchConditions:
  # Labels and finalizers grant nothing.
  - name: spec-is-new-or-changed
    expression: oldObject == null || object.spec != oldObject.spec
  variables:
  - name: resource
    expression: "request.kind.kind == 'RoleBindingTemplate' ? 'rolebindings' : 'clusterrolebindings'"
  # Where the author needs the rights; '' is everywhere. A selector, new or old, may reach any namespace.
  - name: ns
    expression: >-
      variables.resource == 'clusterrolebindings' || has(dyn(object.spec).targetNamespaces) ||
      (oldObject != null && has(dyn(oldObject.spec).targetNamespaces)) ? '' : request.namespace
  - name: where
    expression: "variables.ns == '' ? ' cluster-wide' : ' in namespace ' + variables.ns"
  validations:
  - expression: >-
      authorizer.group('rbac.authorization.k8s.io').resource(variables.resource)
      .namespace(variables.ns).check('create').allowed()
    messageExpression: "'you need permission to create ' + variables.resource + variables.where"
    reason: Forbidden
  - expression: >-
      authorizer.group('rbac.authorization.k8s.io').resource('clusterroles').name(object.spec.clusterRoleName)
      .namespace(variables.ns).check('bind').allowed()
    messageExpression: "'you need permission to bind ClusterRole ' + object.spec.clusterRoleName + variables.where"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: no-escalation.rbac.crdsmith.io
  annotations: {helm.sh/resource-policy: keep}
spec:
  policyName: no-escalation.rbac.crdsmith.io
  validationActions: [Deny]
