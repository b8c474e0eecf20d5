{{- include "jhang.checkValues" . }}
{{- $metrics := .Values.metrics }}
{{- $hasAppArmorField := semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "jhang.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "jhang.selector" . | nindent 6 }}
  # Never a surge: the old pod must have left the state directory before the new one starts.
  updateStrategy:
    rollingUpdate:
      maxUnavailable: {{ .Values.maxUnavailable }}
  template:
    metadata:
      labels:
        {{- merge (include "jhang.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        kubectl.kubernetes.io/default-container: jhang
        checksum/config: {{ .Values.config | sha256sum | quote }}
        {{- if not $hasAppArmorField }}
        {{- $profile := .Values.appArmorProfile }}
        {{- $names := dict "Unconfined" "unconfined" "RuntimeDefault" "runtime/default" "Localhost" (print "localhost/" $profile.localhostProfile) }}
        container.apparmor.security.beta.kubernetes.io/jhang: {{ get $names $profile.type }}
        {{- end }}
        {{- if and $metrics.enabled (not $metrics.podMonitor.enabled) }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "{{ $metrics.port }}"
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      initContainers:
        # The daemon would only warn of a bad line. This stops the rollout.
        - name: check-config
          {{- include "jhang.image" . | nindent 10 }}
          args: [watch, --check-config]
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            {{- include "jhang.confined" . | nindent 12 }}
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/jhang, readOnly: true}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      containers:
        - name: jhang
          {{- include "jhang.image" . | nindent 10 }}
          args:
            - watch
            - --output={{ .Values.journal | ternary "both" "stdout" }}
            - --format=json
            - --state-dir=/run/jhang
            {{- if $metrics.enabled }}
            - --metrics-file=/run/metrics/jhang.prom
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: JHANG_HOST
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          securityContext:
            runAsUser: 0
            {{- include "jhang.confined" . | nindent 12 }}
              add: {{ .Values.allowActions | ternary (list "KILL") list | concat .Values.capabilities | uniq | toJson }}
            seccompProfile: {{ toJson .Values.seccompProfile }}
            {{- if $hasAppArmorField }}
            appArmorProfile: {{ toJson .Values.appArmorProfile }}
            {{- end }}
            {{- with .Values.seLinuxOptions }}
            seLinuxOptions: {{ toJson . }}
            {{- end }}
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/jhang, readOnly: true}
            - {name: state, mountPath: /run/jhang}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.journal }}
            - {name: journal, mountPath: /run/systemd/journal, readOnly: true}
            {{- end }}
            {{- if $metrics.enabled }}
            - {name: metrics, mountPath: /run/metrics}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
        {{- if $metrics.enabled }}
        - name: exporter
          image: "{{ $metrics.image.repository }}:{{ $metrics.image.tag }}"
          imagePullPolicy: {{ $metrics.image.pullPolicy }}
          args:
            - --collector.disable-defaults
            - --collector.textfile
            - --collector.textfile.directory=/run/metrics
            - --web.disable-exporter-metrics
            - --web.listen-address=:{{ $metrics.port }}
          ports:
            - {name: metrics, containerPort: {{ $metrics.port }}}
          securityContext:
            runAsNonRoot: true
            runAsUser: {{ int64 $metrics.runAsUser }}
            runAsGroup: {{ int64 $metrics.runAsUser }}
            {{- include "jhang.confined" . | nindent 12 }}
          resources: {{ toJson $metrics.resources }}
          volumeMounts:
            - {name: metrics, mountPath: /run/metrics, readOnly: true}
        {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "jhang.name" . }}}
        # The hangs that were reported. Like the JVMs, it outlasts this pod but not a reboot.
        - name: state
          hostPath: {path: /run/jhang-pods/{{ .Release.Namespace }}/{{ .Release.Name }}, type: DirectoryOrCreate}
        # For Exec= programs, and for "jhang explain -" through kubectl exec.
        - name: tmp
          emptyDir: {}
        {{- if .Values.journal }}
        # The folder and not the socket, which may be missing, or be replaced when journald restarts.
        - name: journal
          hostPath: {path: /run/systemd/journal, type: DirectoryOrCreate}
        {{- end }}
        {{- if $metrics.enabled }}
        # In memory, so that a full disk does not stop the metrics.
        - name: metrics
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
