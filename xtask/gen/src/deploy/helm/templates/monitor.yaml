{{- if .Values.serviceMonitor.enabled }}
{{- $name := include "@OPERATOR@.name" . }}
{{- $selector := include "@OPERATOR@.selector" . }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $selector | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  selector: {{- $selector | nindent 4 }}
  ports:
  - name: http
    port: 8080
    targetPort: http
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (dict) (.Values.serviceMonitor.labels | default dict) (fromYaml $selector) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- $selector | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
  - port: http
    path: /metrics
{{- end }}
