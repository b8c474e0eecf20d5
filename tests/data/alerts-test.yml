# Cases for "promtool test rules".
rule_files: [../../packaging/chart/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a deadlock pages at once, by pod
    interval: 1m
    input_series:
      - series: >-
          jhang_hang_age_seconds{job="jhang", instance="10.0.0.7:9100", node="node1", kind="deadlock",
          cause="pool-starved", jvm_class="shop.jar", jvm_container="app", jvm_pod="shop-0", jvm_namespace="prod"}
        values: _ 35 95 stale
    alert_rule_test:
      - {eval_time: 0m, alertname: JvmHung}
      - eval_time: 1m
        alertname: JvmHung
        exp_alerts:
          - exp_labels: {severity: critical, job: jhang, instance: "10.0.0.7:9100", node: node1, kind: deadlock,
                         cause: pool-starved, jvm_class: shop.jar, jvm_container: app, jvm_pod: shop-0,
                         jvm_namespace: prod}
            exp_annotations:
              summary: "shop.jar in pod prod/shop-0 on node1 hangs for good: deadlock (pool-starved)"
              description: &where-to-look >-
                The report says which threads and why. On that host, run "jhang info". On Kubernetes, pipe
                "kubectl logs" of that node's jhang pod into "jhang explain -".
      - {eval_time: 2m, alertname: JvmStalled}
      - {eval_time: 3m, alertname: JvmHung}

  - name: a stall pages only once it has lasted
    interval: 1m
    input_series:
      - series: jhang_hang_age_seconds{instance="web1", kind="stall", jvm_class="Shop", jvm_unit="shop.service"}
        values: 30+60x10
    alert_rule_test:
      - {eval_time: 4m, alertname: JvmStalled}
      - {eval_time: 5m, alertname: JvmHung}
      - eval_time: 5m
        alertname: JvmStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: web1, kind: stall, jvm_class: Shop, jvm_unit: shop.service}
            exp_annotations: {summary: Shop in shop.service on web1 has stalled for 5m 30s, description: *where-to-look}

  - name: a death is told for a quarter of an hour
    interval: 1m
    input_series:
      - series: jhang_last_death_timestamp_seconds{instance="web1", kind="oom", jvm_class="Shop", jvm_container="shop"}
        values: _ 50x30
      - series: jhang_last_death_timestamp_seconds{instance="web1", kind="crash", jvm_class="Batch"}
        values: _x10 590x20
      - series: jhang_last_death_timestamp_seconds{instance="web1", kind="action"}
        values: _x10 590x20
    alert_rule_test:
      - {eval_time: 0m, alertname: JvmDied}
      - eval_time: 1m
        alertname: JvmDied
        exp_alerts:
          - exp_labels: {severity: warning, instance: web1, kind: oom, jvm_class: Shop, jvm_container: shop}
            exp_annotations: {summary: Shop in shop on web1 was killed for memory, description: *where-to-look}
      - eval_time: 16m
        alertname: JvmDied
        exp_alerts:
          - exp_labels: {severity: warning, instance: web1, kind: crash, jvm_class: Batch}
            exp_annotations: {summary: Batch on web1 crashed, description: *where-to-look}
          - exp_labels: {severity: warning, instance: web1, kind: action}
            exp_annotations: {summary: "A JVM on web1 hung, and jhang ended it", description: *where-to-look}
      - {eval_time: 25m, alertname: JvmDied}

  - name: one failed inspection is no alert, and a lasting failure is
    interval: 1m
    input_series:
      - series: jhang_jvms_uninspectable{instance="web1"}
        values: 0 1 0x20
      - series: jhang_jvms_uninspectable{instance="web2"}
        values: 2x20
    alert_rule_test:
      - {eval_time: 14m, alertname: JhangCannotInspect}
      - eval_time: 17m
        alertname: JhangCannotInspect
        exp_alerts:
          - exp_labels: {severity: warning, instance: web2}
            exp_annotations:
              summary: jhang on web2 cannot inspect 2 of its JVMs
              description: Their hangs go unnoticed. The daemon's log says why, after "cannot inspect".

  - name: a jhang is silent if its file is old or gone, but not if it restarts or its host is retired
    interval: 1m
    input_series:
      - {series: 'jhang_last_pass_timestamp_seconds{job="node", instance="healthy"}', values: 0+60x20}
      - {series: 'jhang_last_pass_timestamp_seconds{job="node", instance="restarted"}', values: 0 60 stale _ 240+60x16}
      - {series: 'jhang_last_pass_timestamp_seconds{job="node", instance="stopped"}', values: 0 60x20}
      - {series: 'jhang_last_pass_timestamp_seconds{job="node", instance="removed"}', values: 0 60 stale}
      - {series: 'jhang_last_pass_timestamp_seconds{job="node", instance="retired"}', values: 0 60 stale}
      - {series: 'jhang_last_pass_timestamp_seconds{job="node", instance="upgraded", pod="old"}', values: 0 60 stale}
      - {series: 'jhang_last_pass_timestamp_seconds{job="node", instance="upgraded", pod="new"}', values: _ _ 120+60x18}
      - {series: 'up{job="node", instance="upgraded", pod="new"}', values: _ _ 1x18}
      - {series: 'up{job="node", instance="healthy"}', values: 1x20}
      - {series: 'up{job="node", instance="restarted"}', values: 1x20}
      - {series: 'up{job="node", instance="stopped"}', values: 1x20}
      - {series: 'up{job="node", instance="removed"}', values: 1x20}
      - {series: 'up{job="node", instance="retired"}', values: 1 1 stale}
      - {series: 'up{job="node", instance="never-had-jhang"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: JhangSilent}
      - eval_time: 10m
        alertname: JhangSilent
        exp_alerts:
          - exp_labels: {severity: warning, job: node, instance: stopped}
            exp_annotations:
              summary: jhang on stopped has gone silent
              description: &silent No hang there will raise an alert. See whether the daemon runs, and read its log.
          - exp_labels: {severity: warning, job: node, instance: removed}
            exp_annotations: {summary: jhang on removed has gone silent, description: *silent}
      - {eval_time: 20m, alertname: JhangAbsent}

  - name: metrics that never arrive
    interval: 1m
    input_series:
      - {series: 'up{job="node", instance="web1"}', values: 1x20}
    alert_rule_test:
      - eval_time: 11m
        alertname: JhangAbsent
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No jhang's metrics reach Prometheus
              description: Check MetricsFile=, the folder of node_exporter's textfile collector, and the scrape.
