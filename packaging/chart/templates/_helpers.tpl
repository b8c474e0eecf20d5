{{- define "jhang.name" -}}
{{ contains "jhang" .Release.Name | ternary .Release.Name (printf "%s-jhang" .Release.Name) }}
{{- end }}

{{- define "jhang.selector" -}}
app.kubernetes.io/name: jhang
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "jhang.metadata" -}}
name: {{ include "jhang.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "jhang.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "jhang.image" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* What holds for each container. It ends inside `capabilities`, so that an `add` can follow. */}}
{{- define "jhang.confined" -}}
privileged: false
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{/* The mistakes that values.schema.json cannot explain. */}}
{{- define "jhang.checkValues" -}}
{{- if not .Values.image.repository }}
{{- fail "image.repository is not set, and jhang has no public image. Build one with packaging/image/build, push it, and pass --set image.repository=REGISTRY/jhang" }}
{{- end }}
{{- if regexMatch `[:@][^/]*$` .Values.image.repository }}
{{- fail "image.repository ends in a tag. Leave that out, or pass it with --set image.tag=TAG" }}
{{- end }}
{{- if and (regexMatch `(?im)^\s*Action\s*=[\s\\]*(abort|kill)` .Values.config) (not .Values.allowActions) (not (has "--dry-run" .Values.extraArgs)) }}
{{- fail "config has an Action=, but jhang would lack the capability KILL. Pass --set allowActions=true, or remove the action" }}
{{- end }}
{{- range list "podMonitor" "prometheusRule" }}
{{- if and (get $.Values.metrics .).enabled (not $.Values.metrics.enabled) }}
{{- fail (printf "metrics.%s is enabled, but there would be no metrics. Pass --set metrics.enabled=true" .) }}
{{- end }}
{{- end }}
{{- end }}
