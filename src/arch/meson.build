cpu = host_machine.cpu_family()
add_project_arguments('-DARCH_CPU_HEADER="arch/@0@/cpu.h"'.format(cpu), language: 'c')
subdir(cpu)

sources += files(
  'arithmetic.c',
  'emulation.c',
  'loops.c',
  'machines.c',
  'syscalls.c',
)
