# Capstone is linked in with one decoder. Its tables for the other CPUs would add 3 MiB to the daemon's memory
# and 2 ms to each start, so the linker is told that their entry points need no code.
without_other_cpus = []
foreach module : ['AArch64', 'ARM', 'BPF', 'EVM', 'M680X', 'M68K', 'MOS65XX', 'Mips', 'PPC', 'RISCV', 'SH', 'Sparc',
                  'SystemZ', 'TMS320C64x', 'TRICORE', 'WASM', 'XCore']
  without_other_cpus += '-Wl,--defsym=@0@_global_init=0,--defsym=@0@_option=0'.format(module)
endforeach
libraries += declare_dependency(
  dependencies: dependency('capstone', version: '>= 4.0.2', static: true, include_type: 'system'),
  link_args: without_other_cpus,
)

sources += files(
  'emulate.c',
  'flags.c',
  'instruction.c',
  'lookahead.c',
  'machine-code.c',
  'outline.c',
  'registers.c',
  'signal-frame.c',
)
