//! crdsmith's commands: generate, import, validate and compare Kubernetes CRDs.
