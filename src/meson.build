sources = files(
  'base/alloc.c', 'base/arena.c', 'base/child.c', 'base/file.c', 'base/log.c', 'base/map.c', 'base/memory.c',
  'base/text.c', 'base/timespan.c', 'base/utf8.c',

  'model/names.c', 'model/origin.c', 'model/report.c', 'model/rule.c',

  'proc/file-locks.c', 'proc/freezer.c', 'proc/identity.c', 'proc/maps.c', 'proc/sharers.c', 'proc/sockets.c', 'proc/task.c',
  'proc/view.c',

  'capture/core.c', 'capture/live.c', 'capture/refusal.c', 'capture/registers.c', 'capture/tracer.c',

  'native/binary.c', 'native/debuginfod.c', 'native/demangle.c', 'native/elf-file.c', 'native/file-search.c',
  'native/image.c', 'native/machine-code.c', 'native/module.c', 'native/source-map.c',
  'native/symbol-table.c', 'native/unwind.c',

  'hotspot/chunks.c', 'hotspot/classes.c', 'hotspot/code.c', 'hotspot/frames.c', 'hotspot/heap.c',
  'hotspot/instruction.c', 'hotspot/lookahead.c', 'hotspot/stream.c', 'hotspot/tables.c', 'hotspot/threads.c',
  'hotspot/vm.c', 'hotspot/zgc.c',

  'stack/crash.c', 'stack/query.c', 'stack/recover.c', 'stack/snapshot.c', 'stack/walk.c',

  'locks/class-init.c', 'locks/futex.c', 'locks/glibc.c', 'locks/handshake.c', 'locks/inferred.c',
  'locks/libc.c', 'locks/monitor.c', 'locks/park.c', 'locks/safepoint.c', 'locks/spin.c', 'locks/syscall.c',
  'locks/waits.c',

  'analysis/activity.c', 'analysis/cause.c', 'analysis/crash-advice.c', 'analysis/crash.c',
  'analysis/findings.c', 'analysis/fingerprint.c', 'analysis/focus.c', 'analysis/graph.c',
  'analysis/waiters.c',

  'report/dot.c', 'report/json-read.c', 'report/json-schema.c', 'report/json-write.c', 'report/jstack.c',
  'report/outline.c', 'report/page.c', 'report/phrases.c', 'report/plumbing.c', 'report/render.c',
  'report/text-threads.c', 'report/text-verdict.c', 'report/text.c',

  'journal/fit.c', 'journal/kinds.c', 'journal/read.c', 'journal/send.c',

  'inspect/chase.c', 'inspect/core.c', 'inspect/look.c', 'inspect/observe.c', 'inspect/process.c',
  'inspect/survey.c',

  'postmortem/callers.c', 'postmortem/crash-log.c', 'postmortem/evidence.c', 'postmortem/explain.c',
  'postmortem/hs-err-stack.c', 'postmortem/hs-err.c', 'postmortem/json-repair.c', 'postmortem/lines.c',
  'postmortem/scan.c', 'postmortem/symbolise.c', 'postmortem/tombstone.c',

  'daemon/action.c', 'daemon/autopsy.c', 'daemon/config-keys.c', 'daemon/config.c', 'daemon/crash-site.c', 'daemon/daemon.c',
  'daemon/delivery.c', 'daemon/discovery.c', 'daemon/examination.c', 'daemon/hangs.c', 'daemon/inspection.c',
  'daemon/notice.c', 'daemon/outbox.c', 'daemon/reaction.c', 'daemon/sampler.c', 'daemon/state.c',
  'daemon/subject.c', 'daemon/target.c', 'daemon/tracker.c', 'daemon/verdict.c', 'daemon/worker.c',

  'cli/dump.c', 'cli/explain.c', 'cli/info.c', 'cli/job.c', 'cli/jvms.c', 'cli/list.c', 'cli/options.c',
  'cli/pager.c', 'cli/ps.c', 'cli/query.c', 'cli/table.c', 'cli/timestamp.c', 'cli/watch.c',
)

source_root = include_directories('.')
libjhang = static_library('jhang', sources, include_directories: source_root, dependencies: libraries)
jhang_internals = declare_dependency(link_with: libjhang, include_directories: source_root, dependencies: libraries)
