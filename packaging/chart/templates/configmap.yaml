apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "jhang.metadata" . | nindent 2 }}
data:
  jhang.conf: {{ .Values.config | toJson }}
