image:
  # Required. Build the image with packaging/image/build, and push it where the nodes can pull it.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The text of jhang.conf(5). A change replaces the pods; a bad line keeps the first new one from starting.
# The image has no shell and no users: Exec= needs a static program from extraVolumes, and User= a number.
#   config: |
#     [JVM shop]
#     Namespace=shop
#     Threshold=10s
config: ""

# Adds the capability KILL, which Action= needs to end a JVM.
allowActions: false

# Also sends each report to the node's journal, where there is one.
journal: true

# More options for `jhang watch`, such as --dry-run or --no-stop.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# jhang runs as root, since Kubernetes gives capabilities to no other user. It has only these.
capabilities:
  # To see and read a JVM of another user, or one with other capabilities.
  - SYS_PTRACE
  # To read /proc/PID/task/*/syscall, and files that only the JVM's user may read.
  - DAC_READ_SEARCH
  # To open a library that was deleted after loading, as those from a jar often are.
  - CHECKPOINT_RESTORE

# The runtime's filter allows all that jhang needs but perf_event_open. So a running thread is not sampled, but
# briefly stopped, and an endless loop that blocks nobody goes unnoticed: see RUNNING THREADS in jhang(1).
# For samples, add PERFMON above (containerd) or choose Unconfined, where kernel.perf_event_paranoid is at most 2.
seccompProfile:
  type: RuntimeDefault

# The runtime's profile lets a process see only those under the same profile. It would hide the JVMs of the node
# itself, of privileged pods and of pods with their own profile, and the node's names for its pods.
appArmorProfile:
  type: Unconfined

# SELinux keeps container_t from the processes of other pods. Nodes without SELinux ignore this.
seLinuxOptions:
  type: spc_t

# Most of the memory is for the short time in which a JVM is inspected.
resources:
  requests:
    cpu: 10m
    memory: 64Mi
  limits:
    memory: 2Gi

nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - operator: Exists
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
# How many nodes may go unwatched at a time during an upgrade.
maxUnavailable: 10%

metrics:
  # Adds a node_exporter that serves jhang's metrics, and none of the node.
  enabled: false
  port: 9100
  image:
    repository: prom/node-exporter
    tag: v1.9.1
    pullPolicy: IfNotPresent
  # The exporter shares the node's pids too. It must have a uid of its own, or it could read and signal others.
  runAsUser: 64871
  resources:
    requests:
      cpu: 5m
      memory: 16Mi
    limits:
      memory: 64Mi
  # These two need the Prometheus Operator, and the labels by which its Prometheus selects them.
  # Without a PodMonitor, the pods get the prometheus.io annotations.
  podMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
