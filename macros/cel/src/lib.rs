//! Kubernetes' CEL for crdsmith: parser, type checker and cost estimate.
