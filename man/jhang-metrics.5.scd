jhang-metrics(5)

# NAME

jhang-metrics - the metrics and alerts of the jhang watchdog

# SYNOPSIS

*MetricsFile=*_/var/lib/prometheus/node-exporter/jhang.prom_

_/usr/share/jhang/alerts.yml_

# DESCRIPTION

With *MetricsFile=* or *--metrics-file*, *jhang.service*(8) keeps a file in
Prometheus's text format for the textfile collector of node_exporter. The daemon
opens no port.

The file is written at every interval: at least every 5 seconds, and at most twice
a second. It is made as _FILE.tmp_ and renamed, so a reader sees it whole. Every
user may read it. It stays when the daemon stops, and its age then raises
*JhangSilent*. A reload that changes or empties the setting removes it.

The service may write to _/var/lib/prometheus/node-exporter_ and
_/var/lib/node_exporter/textfile_collector_, if they exist when it starts. For
another folder, add *ReadWritePaths=* with *systemctl edit jhang*. The service is
root but cannot override permissions, so root must own the folder, or the group
root may write to it.

If the file cannot be written, the daemon logs why and goes on watching. With
*--metrics-file* it does not start.

# METRICS

Counters start at 0 with the daemon. Open findings outlast a restart as far as
its state directory does.

*jhang_jvms_watched*
	The JVMs that are being watched.

*jhang_jvms_uninspectable*
	Those whose last inspection failed.

*jhang_open_findings*{kind, cause}
	Hangs that have not ended, including those whose report the rate limit holds
	back. _kind_ is deadlock, abandoned, stall, or crash for a JVM that is stuck in
	one. _cause_ is empty or one of *jhang-causes*(7) and *jhang-native*(7), as it was
	reported. Each kind always has a series with an empty cause.

*jhang_hang_age_seconds*{kind, cause, _JVM_}
	How long the oldest of a JVM's open findings has lasted. At most 100 series name
	a JVM, stalls last. Further hangs share series that name none.

*jhang_reports_total*{kind}
	Reports that were written: _kind_ is deadlock, abandoned, stall, crash or oom.

*jhang_deaths_total*{kind}
	JVMs that ended: _kind_ is crash, oom, or action if *Action=* ended them. Repeats
	that share one report all count.

*jhang_last_death_timestamp_seconds*{kind, _JVM_}
	When a program last died in that way, for the 50 latest deaths.

*jhang_actions_total*{action}
	JVMs to which *Action=* has sent abort or kill. A dry run counts none.

*jhang_failed_inspections_total*
	Inspections that gave no verdict, for a reason other than the JVM's end.

*jhang_last_pass_timestamp_seconds*
	When the daemon last looked for JVMs.

_JVM_ stands for the labels *jvm_class*, *jvm_unit*, *jvm_container*, *jvm_pod* and
*jvm_namespace*, which are empty where unknown. They have a prefix because a scrape
adds the exporter's own pod and namespace. There is no pid, and no unit that only
repeats a container's id, so a restart begins no new series. A control character in
a name is spelled out, as in \\x1b.

# ALERTS

Name _alerts.yml_ under *rule_files* in Prometheus's configuration. Its summaries
name the host by the label *node*, or else *instance*.

*JvmHung* (critical)
	A JVM has a deadlock or an abandoned lock, or is stuck in a crash.

*JvmStalled* (critical)
	A stall has lasted 5 minutes.

*JvmDied* (warning)
	A JVM crashed, was killed for memory or was ended by *Action=* in the last 15
	minutes. A restart of the daemon ends this alert early.

*JhangCannotInspect* (warning)
	Inspections of a JVM have failed for 15 minutes.

*JhangSilent* (warning)
	A host's file is 5 minutes old. Or the file has gone within the last day, 3
	minutes ago or more, from a host that Prometheus still scrapes.

*JhangAbsent* (warning)
	No host has had metrics of jhang for 10 minutes.

# SEE ALSO

*jhang.service*(8), *jhang.conf*(5), *jhang-containers*(7)
