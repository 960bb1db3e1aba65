{{- /*
What this release's objects are called. A release's name may start with a digit, hold dots and be 53 characters long, and a
Service's may not. Where it is changed, a digest keeps two releases apart.
*/}}
{{- define "@OPERATOR@.name" -}}
{{- $name := eq .Release.Name "@OPERATOR@" | ternary "@OPERATOR@" (printf "@OPERATOR@-%s" .Release.Name) -}}
{{- if or (contains "." $name) (gt (len $name) 53) -}}
{{- $name = printf "%s-%s" ($name | replace "." "-" | trunc 44) (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end -}}

{{- define "@OPERATOR@.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ with .tag }}:{{ . }}{{ end }}{{ with .digest }}@{{ . }}{{ end }}
{{- end -}}
{{- end -}}

{{- define "@OPERATOR@.selector" -}}
app.kubernetes.io/name: "@OPERATOR@"
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- /* What the options add, where there is a webhook. */}}
{{- define "@OPERATOR@.callerAnnotations" -}}
{{- if .Values.certManager.enabled }}
cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ include "@OPERATOR@.name" . }}
{{- end }}
{{- end -}}

{{- define "@OPERATOR@.args" -}}
{{- if .Values.certManager.enabled }}
- --webhook-cert-dir=/var/run/webhook-certificate
{{- end }}
{{- if and @KEEPS_ANY_CRD@ (not .Values.crds.enabled) }}
- --conversion-service={{ include "@OPERATOR@.name" . }}-webhook
{{- end }}
{{- end -}}

{{- define "@OPERATOR@.volumes" -}}
{{- if .Values.certManager.enabled }}
- name: webhook-certificate
  secret:
    secretName: {{ include "@OPERATOR@.name" . }}-tls
{{- end }}
{{- end -}}

{{- define "@OPERATOR@.volumeMounts" -}}
{{- if .Values.certManager.enabled }}
- name: webhook-certificate
  mountPath: /var/run/webhook-certificate
  readOnly: true
{{- end }}
{{- end -}}
