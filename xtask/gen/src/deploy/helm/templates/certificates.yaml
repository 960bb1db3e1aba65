{{- /* An authority of its own signs the certificate, so that a renewal leaves each `caBundle` as it is. */}}
{{- if .Values.certManager.enabled }}
{{- $name := include "@OPERATOR@.name" . }}
{{- $namespace := .Release.Namespace }}
{{- $labels := include "@OPERATOR@.selector" . | nindent 4 }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-self-signed
  namespace: {{ $namespace | quote }}
  labels: {{- $labels }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-authority
  namespace: {{ $namespace | quote }}
  labels: {{- $labels }}
spec:
  isCA: true
  commonName: {{ $name }}-authority
  duration: 87600h
  privateKey:
    rotationPolicy: Never
  secretName: {{ $name }}-authority
  issuerRef:
    name: {{ $name }}-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-authority
  namespace: {{ $namespace | quote }}
  labels: {{- $labels }}
spec:
  ca:
    secretName: {{ $name }}-authority
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name | quote }}
  namespace: {{ $namespace | quote }}
  labels: {{- $labels }}
spec:
  dnsNames:
  - {{ $name }}-webhook.{{ $namespace }}.svc
  - {{ $name }}-admission.{{ $namespace }}.svc
  secretName: {{ $name }}-tls
  issuerRef:
    name: {{ $name }}-authority
{{- end }}
