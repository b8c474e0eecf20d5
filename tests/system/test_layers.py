"""scripts/check-layers, on small trees of sources."""

import json
import unittest

from support import ROOT, run, scratch_folder

CALLER = "int low(void);\nint high(void) { return low(); }\n"


def check(files):
    """Builds the files, and returns the lines of complaint."""
    with scratch_folder() as folder:
        sources, build, commands = folder / "src", folder / "build", []
        build.mkdir()
        for name, text in files.items():
            (sources / name).parent.mkdir(parents=True, exist_ok=True)
            (sources / name).write_text(text)
        for number, source in enumerate(sources.rglob("*.c")):
            run("gcc", "-c", f"-I{sources}", source, "-o", build / f"{number}.o", check=True)
            commands.append({"file": str(source), "output": f"{number}.o"})
        (build / "compile_commands.json").write_text(json.dumps(commands))
        result = run(ROOT / "scripts/check-layers", sources, build)
    assert result.returncode == (1 if result.stdout else 0), result.stderr
    return result.stdout.splitlines()


class Layers(unittest.TestCase):
    def test_calls_that_run_one_way_pass(self):
        self.assertEqual(check({"daemon/high.c": CALLER, "daemon/low.c": "int low(void) { return 0; }\n"}), [])

    def test_a_ring_of_calls_inside_a_folder_fails_though_no_include_shows_it(self):
        low = "int high(void);\nint low(void) { return high(); }\n"
        [complaint] = check({"daemon/high.c": CALLER, "daemon/store/low.c": low})
        self.assertRegex(complaint, r"a ring: (?=.*daemon/high -> daemon/store/low)(?=.*low -> daemon/high)")

    def test_so_does_a_ring_through_a_header(self):
        [complaint] = check({"locks/a.c": '#include "locks/b.h"\n', "locks/a.h": "", "locks/b.h": '#include "locks/a.h"\n'})
        self.assertIn("a ring", complaint)

    def test_a_folder_may_not_use_a_later_one_nor_a_pure_one_a_target(self):
        files = {"base/high.c": CALLER, "proc/low.c": "int low(void) { return 0; }\n", "analysis/a.h": '#include "proc/low.h"\n'}
        self.assertCountEqual(check(files), ["base/high: base/ may not use proc/low", "analysis/a: analysis/ may not use proc/low"])

    def test_knowledge_stays_at_home(self):
        homes = {
            "CPU_RDI": "arch/x86_64/a.h",
            "saved.orig_rax": "hotspot/cpu-x86_64.h",
            "case SYS_futex:": "arch/a.h",
            'vm_entry(vm, "Klass")': "locks/hotspot/a.h",
            "sleep_us(1)": "inspect/a.h",
        }
        for text, home in homes.items():
            with self.subTest(text):
                [complaint] = check({home: text, "locks/stray.h": text})
                self.assertRegex(complaint, "^locks/stray.h: .* is not at home")
