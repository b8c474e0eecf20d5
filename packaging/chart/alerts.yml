# Prometheus alert rules for the metrics of jhang-metrics(5). Name this file under rule_files.
groups:
  - name: jhang
    rules:
      # These kinds are proofs: the JVM cannot go on by itself.
      - alert: JvmHung
        expr: jhang_hang_age_seconds{kind!="stall"}
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ or $labels.jvm_class "A JVM" }}
            {{- with $labels.jvm_pod }} in pod {{ $labels.jvm_namespace }}/{{ . }}
            {{- else }}{{ with or $labels.jvm_unit $labels.jvm_container }} in {{ . }}{{ end }}{{ end }}
            on {{ or $labels.node $labels.instance }} hangs for good: {{ $labels.kind }}
            {{- with $labels.cause }} ({{ . }}){{ end }}
          description: &where-to-look >-
            The report says which threads and why. On that host, run "jhang info". On Kubernetes, pipe
            "kubectl logs" of that node's jhang pod into "jhang explain -".

      # A stall may be slow work, so it gets time to end.
      - alert: JvmStalled
        expr: jhang_hang_age_seconds{kind="stall"} >= 300
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ or $labels.jvm_class "A JVM" }}
            {{- with $labels.jvm_pod }} in pod {{ $labels.jvm_namespace }}/{{ . }}
            {{- else }}{{ with or $labels.jvm_unit $labels.jvm_container }} in {{ . }}{{ end }}{{ end }}
            on {{ or $labels.node $labels.instance }} has stalled for {{ $value | humanizeDuration }}
            {{- with $labels.cause }} ({{ . }}){{ end }}
          description: *where-to-look

      # A supervisor has most likely restarted it.
      - alert: JvmDied
        expr: time() - jhang_last_death_timestamp_seconds < 900
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ or $labels.jvm_class "A JVM" }}
            {{- with $labels.jvm_pod }} in pod {{ $labels.jvm_namespace }}/{{ . }}
            {{- else }}{{ with or $labels.jvm_unit $labels.jvm_container }} in {{ . }}{{ end }}{{ end }}
            on {{ or $labels.node $labels.instance }}
            {{ if eq $labels.kind "oom" }}was killed for memory
            {{- else if eq $labels.kind "action" }}hung, and jhang ended it
            {{- else }}crashed{{ end }}
          description: *where-to-look

      - alert: JhangCannotInspect
        expr: jhang_jvms_uninspectable > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: jhang on {{ or $labels.node $labels.instance }} cannot inspect {{ $value }} of its JVMs
          description: Their hangs go unnoticed. The daemon's log says why, after "cannot inspect".

      # The exporter goes on serving the last file, or the file is gone from a host that is still scraped.
      - alert: JhangSilent
        expr: >-
          time() - jhang_last_pass_timestamp_seconds > 120
          or (last_over_time(jhang_last_pass_timestamp_seconds[1d])
          unless on (job, instance) jhang_last_pass_timestamp_seconds)
          and on (job, instance) up
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: jhang on {{ or $labels.node $labels.instance }} has gone silent
          description: No hang there will raise an alert. See whether the daemon runs, and read its log.

      - alert: JhangAbsent
        expr: absent(jhang_last_pass_timestamp_seconds)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No jhang's metrics reach Prometheus
          description: Check MetricsFile=, the folder of node_exporter's textfile collector, and the scrape.
