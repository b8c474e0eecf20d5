"""Thread dumps as people save and paste them, and those of runtimes that cannot be started here."""

import html
import json
import quopri
import re
import textwrap
import unittest

from support import JHANG, Scenario, default_jdk, jhang, run, scratch_folder, thread_named
from support.dumps import bean_dumps, explain, explain_all, jstack, notes, run_explain, verdict, warnings

LOGGED_EXCEPTION = "12:00:01 ERROR java.io.IOException: reset\n\tat com.acme.Logged.read(Logged.java:1)\n"


def each_line(change):
    return lambda text: "".join(change(number, line) + "\n" for number, line in enumerate(text.splitlines()))


def mailed(width):
    return each_line(lambda _, line: "\n".join(textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)))


SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "journalctl": each_line(lambda number, line: f"Jan 31 12:00:{number % 60:02} shop java[4242]: {line}"),
    "rsyslog": each_line(lambda _, line: "Jan 31 12:00:00 shop java[4242]: " + line.replace("\t", "#011")),
    "kubectl --timestamps": each_line(lambda number, line: f"2025-01-31T12:00:00.{number:09}Z {line}"),
    "a service wrapper": each_line(lambda _, line: f"INFO   | jvm 1    | 2025/01/31 12:00:00 | {line}"),
    "Docker's JSON": each_line(lambda _, line: json.dumps({"log": line + "\n", "stream": "stdout", "time": "0"})),
    "quoted": each_line(lambda _, line: f"> {line}"),
    "unindented": each_line(lambda _, line: line.strip()),
    "rendered Markdown": each_line(lambda _, line: line.strip().removeprefix("- ")),
    "a code fence": lambda text: f'It hangs, see "this":\n```\n{text}```\nThanks!\n',
    "HTML": lambda text: f"<html><body><pre>{html.escape(text)}</pre></body></html>",
    "quoted-printable": lambda text: quopri.encodestring(text.encode()),
    "mail at 72": mailed(72),
    "mail at 60": mailed(60),
    "curled quotes": lambda text: re.sub(r'^"(.*?)"', r"“\1”", text, flags=re.M),
    "log lines within": each_line(lambda number, line: line + "\n12:00:01 INFO served" * (number % 5 == 0)),
    "exceptions around": lambda text: LOGGED_EXCEPTION + text + LOGGED_EXCEPTION,
}


def stacks(report):
    return [(thread["name"], [frame["function"] for frame in thread["frames"]]) for thread in report["threads"]]


class AsSaved(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with Scenario("java-lock-abba").start() as jvm:
            cls.plain, cls.listed = jstack(jvm, default_jdk()), jstack(jvm, default_jdk(), "-l")
            cls.beans = bean_dumps(jvm)
        cls.deadlock = [("deadlock", ["publisher", "refresher"], [])]

    def refusal(self, content):
        result = run_explain(content)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        return result.stderr

    def test_each_way_of_saving_reads_like_the_clean_one(self):
        texts = {"jstack": self.plain, "jstack -l": self.listed.partition("Found one")[0], **self.beans}
        del texts["actuator-json"]
        for form, text in texts.items():
            clean = explain(text)
            for way, save in SAVED_AS.items():
                with self.subTest(form=form, way=way):
                    report = explain(save(text))
                    self.assertEqual((verdict(report), stacks(report)), (self.deadlock, stacks(clean)))

    def test_json_as_it_is_saved(self):
        text = self.beans["actuator-json"]
        headers = "HTTP/1.1 200\r\nDate: Fri, 31 Jan 2025 12:00:00 GMT\r\n\r\n"
        forms = [headers + text, json.dumps(json.loads(text), indent=2, sort_keys=True), text.encode("utf-16")]
        for saved in *forms, json.dumps(json.loads(text)["threads"]):
            report = explain(saved)
            self.assertEqual((verdict(report), stacks(report)), (self.deadlock, stacks(explain(text))))
            self.assertFalse(report["capture"]["partial"])
        self.assertIn("cut short", warnings(explain(text[:-100])))
        self.assertIn("no whole thread", self.refusal('{"threads":[{"threadName":"a","threadState":"NEW",'))

    def test_standard_input(self):
        result = jhang("explain", "-", input=self.plain)
        self.assertEqual(result.returncode, 4)
        self.assertRegex(result.stdout, r'^DEADLOCK in a process \(Main, JDK')

    def test_the_jvms_section_alone(self):
        section = self.plain[self.plain.index("Found one"):]
        self.assertEqual(verdict(explain(section)), self.deadlock)
        without_stacks = explain(section.partition("Java stack information")[0])
        self.assertEqual((verdict(without_stacks), without_stacks["capture"]["partial"]), ([], True))
        self.assertIn("whether a timeout ends it", without_stacks["notes"][0]["summary"])

    def test_no_cut_invents_a_cycle_or_passes_for_whole(self):
        with Scenario("java-lock-timed-cycle").start() as jvm:
            text = jstack(jvm, default_jdk(), "-l")
        for size in range(text.index('"Finalizer"'), text.index('"VM Thread"'), 61):
            report = explain(text[:size])
            self.assertEqual(verdict(report), [])
            self.assertIn("cut short", warnings(report))

    def test_names_in_another_encoding(self):
        report = explain(self.plain.replace("publisher", "größe").encode("latin-1"))
        self.assertEqual(len(report["findings"]), 1)
        self.assertIn("iconv", warnings(report))

    def test_what_cannot_be_read_names_its_cause(self):
        self.assertIn("line breaks", self.refusal(self.plain.replace("\n", "#012")))
        self.assertIn("line breaks", self.refusal(self.plain.replace("\n", " ")))
        self.assertIn("no threads", self.refusal(self.plain.partition('"')[0]))
        self.assertIn("is not a thread dump", self.refusal(LOGGED_EXCEPTION + '"quoted"\n' + LOGGED_EXCEPTION))
        eaten = explain(re.sub(r"<0x\w+>", "", self.listed.partition("Found one")[0]))
        self.assertEqual((verdict(eaten), eaten["capture"]["partial"]), ([], True))
        self.assertIn("could not be read", warnings(eaten))

    def test_a_bad_file_beside_a_dump_loses_nothing(self):
        result = run_explain("nonsense", self.plain)
        self.assertEqual((result.returncode, verdict(json.loads(result.stdout))), (4, self.deadlock))
        self.assertEqual(result.stderr.count("is not a thread dump"), 1)

    def test_a_name_stays_text(self):
        hostile = self.listed.partition("Found one")[0].replace("publisher", 'a" #1 \x1b]0;x\x07<b>')
        self.assertIn('a" #1 \x1b]0;x\x07<b>', verdict(explain(hostile))[0][1])
        for form in "text", "html", "dot", "jstack":
            self.assertNotIn("\x1b", run_explain(hostile, options=[f"--format={form}"]).stdout)


def thread(name, number, state, *lines):
    header = f'"{name}" #{number} prio=5 os_prio=0 tid=0x{number:x}000 nid=0x{number:x} x'
    return "\n".join([header, f"   java.lang.Thread.State: {state}", *lines, "", ""])


def whole(*threads):
    return "Full thread dump Some VM (17+35 mixed mode):\n\n" + "".join(threads) + "JNI global refs: 1\n"


def blocked(name, number, wanted, held):
    lines = ["\tat A.run(A.java:1)", f"\t- waiting to lock <0x{wanted:x}> (a L)", f"\t- locked <0x{held:x}> (a L)"]
    return thread(name, number, "BLOCKED (on object monitor)", *lines)


ANR = """----- pid 700 at 2025-01-31 12:00:00.5+0100 -----
Cmd line: com.acme.app
DALVIK THREADS (3):
"main" prio=5 tid=1 {state}
  | sysTid=700 nice=-10
{main}
  at android.os.Looper.loop(Looper.java:288)
"loader" prio=5 tid=12 Blocked
  | sysTid=1 nice=0
  at com.acme.Cache.load(Cache.java:9)
  - waiting to lock <0x0b> (a com.acme.Db) {loader}
  - locked <0x0a> (a com.acme.Cache)
"writer" prio=5 tid=13 Native
  | sysTid=12 nice=0
  native: #00 pc 000000000004b3cc  /apex/com.android.runtime/lib64/bionic/libc.so (syscall+28)
  native: #01 pc 00000000000b2ef4  /apex/com.android.runtime/lib64/bionic/libc.so (NonPI::MutexLockWithTimeout(pthread_mutex_internal_t*, bool, timespec const*)+224)
  native: #02 pc 0000000000000f10  /data/app/lib/arm64/libdb.so (Java_com_acme_Db_put+16)
  at com.acme.Db.put(Native method)
----- end 700 -----
"""
MAIN_BLOCKED = """  at com.acme.Db.open(Db.java:3)
  - waiting to lock <0x0a> (a com.acme.Cache) {}
  - locked <0x0b> (a com.acme.Db)"""

# Thread {0} waits for a monitor of thread {1}.
LAYOUTS = {
    "Hadoop": "Thread {0} (t{0}):\n  State: BLOCKED\n  Blocked on L@{0}\n  Blocked by {1} (t{1})\n  Stack:",
    "Ignite": 'Thread [name="t{0}", id={0}, state=BLOCKED, blockCnt=1]\n Lock [object=L@{0}, ownerName=t{1}, ownerId={1}]',
    "IntelliJ": '"t{0}" prio=0 tid=0x0 nid=0x0 blocked\n java.lang.Thread.State: BLOCKED\n on L@{0} owned by "t{1}" Id={1}',
    "its debugger": '"t{0}" prio=5 tid=0x{0} nid=NA waiting for monitor entry\n java.lang.Thread.State: BLOCKED\n'
                    " blocks t{1}\n waiting for t{1} to release lock on <0x{0}> (a L)",
    "Crashlytics": "t{0} (blocked):tid={0} systid=7{0} | waiting to lock <0x{0}> (L) held by thread {1}",
    "Play Console": '"t{0}" tid={0} Blocked\n - waiting to lock <0x{0}> (a L) held by thread {1}',
    "HP-UX": '"t{0}" prio=10 tid=600{0} nid={0} lwp_id=9{0} waiting for monitor entry\n'
             " - waiting to lock <9ff{0}> (a L)\n - locked <9ff{1}> (a L)",
}


class MadeUp(unittest.TestCase):
    def test_android_goes_by_its_own_thread_ids(self):
        for owner in "held by thread {}", "held by tid={} (name)":
            main = MAIN_BLOCKED.format(owner.format(12))
            report = explain(ANR.format(state="Blocked", main=main, loader=owner.format(1)))
            self.assertEqual(verdict(report), [("deadlock", ["loader", "main"], [])])
            self.assertEqual((report["process"]["pid"], thread_named(report, "main")["tid"]), (700, 700))
            self.assertEqual(thread_named(report, "writer")["wait"]["kind"], "mutex")

    def test_androids_main_thread_is_noted_unless_it_is_idle(self):
        busy = ANR.format(state="Runnable", main="  at com.acme.Ui.draw(Ui.java:3)", loader="")
        idle = ANR.format(state="Native", main="  at android.os.MessageQueue.nativePollOnce(Native method)", loader="")
        reports = explain_all(busy + idle.replace("700", "800"))
        self.assertEqual([notes(report, "main-thread") for report in reports], [[["main"]], []])

    def test_an_old_jdk_without_states(self):
        text = whole(blocked("a", 1, 10, 11), blocked("b", 2, 11, 10))
        old = re.sub(r" #\d+(.*) x\n.*State.*", r"\1 waiting for monitor entry [0..0]", text)
        self.assertEqual(verdict(explain(old)), [("deadlock", ["a", "b"], [])])

    def test_ids_that_are_no_kernels_do_not_split_a_dump(self):
        text = whole(blocked("a", 1, 10, 11), blocked("b", 2, 11, 10))
        for nid in "nid=0x0", "nid=0xffffffffe2875c0d", "nid=0x2":
            self.assertEqual(verdict(explain(text.replace("nid=0x1", nid))), [("deadlock", ["a", "b"], [])])

    def test_namesakes_and_lost_headers(self):
        text = whole(blocked("", 1, 10, 11), blocked("", 2, 11, 10), blocked("", 3, 11, 12))
        self.assertEqual(verdict(explain(text)), [("deadlock", ["", ""], [""])])
        headless = explain(re.sub(r'"" #2.*\n', "", text))
        self.assertEqual([len(finding["threads"]) for finding in headless["findings"]], [2])

    def test_names_that_are_nearly_alike_stay_apart(self):
        names = [f"worker-{n // 100}-p-{n // 10 % 10}-t-{n % 10}" for n in range(1000)]
        report = explain(whole(*(thread(name, n, "RUNNABLE", "\tat A.run(A.java:1)") for n, name in enumerate(names, 1))))
        self.assertEqual(sorted(each["name"] for each in report["threads"]), names)

    def test_a_thread_in_object_wait_does_not_hold_that_monitor(self):
        for said in "waiting on <0xa> (a L)", "waiting on <no object reference available>":
            lines = ["\tat java.lang.Object.wait(Native Method)", f"\t- {said}", "\tat A.take(A.java:1)"]
            waiter = thread("waiter", 1, "WAITING (on object monitor)", *lines, "\t- locked <0xa> (a L)")
            owner = thread("owner", 2, "RUNNABLE", "\tat A.put(A.java:2)", "\t- locked <0xa> (a L)")
            report = explain(whole(waiter, owner, blocked("late", 3, 10, 11)))
            self.assertEqual(notes(report, "contended"), [["owner", "late"]])

    def test_the_owner_of_a_monitor_that_is_only_awaited_is_no_edge(self):
        text = (
            '"a" Id=1 WAITING on L@a owned by "b" Id=2\n\tat java.lang.Object.wait(Native Method)\n'
            '"b" Id=2 in BLOCKED on lock=L@b\n   owned by a Id=1\n\tat A.run(A.java:1)\n'
        )
        report = explain(text)
        self.assertEqual((verdict(report), notes(report, "contended")), ([], [["a", "b"]]))

    def test_threads_that_were_read_one_after_another(self):
        def parked(second, first_lock, second_lock):
            lines = ["4242", f"2025-01-31T12:00:0{second}Z", "27+1"]
            for number, lock in (1, first_lock), (2, second_lock):
                lines += [f'#{number} "t{number}" virtual WAITING', "    at java.lang.VirtualThread.park(V.java:1)"]
                lines += [f"    - parking to wait for <java.util.concurrent.locks.ReentrantLock$S@{lock}>, owner #{3 - number}"]
            return "\n".join(lines) + "\n"

        self.assertEqual(verdict(explain(parked(0, "a", "a"), parked(1, "a", "a"))), [])
        once = explain(parked(0, "a", "b"))
        self.assertEqual((verdict(once), once["capture"]["partial"]), ([], True))
        self.assertIn("a second dump", once["notes"][0]["summary"])
        self.assertEqual(verdict(explain(parked(0, "a", "b"), parked(1, "a", "b"))), [("deadlock", ["t1", "t2"], [])])

    def test_dumps_without_times_show_no_stall(self):
        owner = thread("owner", 2, "RUNNABLE", "\tat A.put(A.java:2)", "\t- locked <0xa> (a L)")
        text = whole(owner, blocked("late", 3, 10, 11))
        report = explain(text * 3)
        self.assertEqual(verdict(report), [])
        self.assertIn("the same in every dump", report["notes"][0]["summary"])

    def test_without_cpu_times_a_short_queue_may_be_chance(self):
        def history(waiters, dumps):
            owner = thread("owner", 2, "RUNNABLE", "\tat A.put(A.java:2)", "\t- locked <0xa> (a L)")
            text = whole(owner, *(blocked("late", 3 + n, 10, 11 + n) for n in range(waiters)))
            return explain(*(f"2025-01-31 12:0{minute}:00\n{text}" for minute in range(dumps)))

        self.assertEqual((verdict(history(1, 3)), notes(history(1, 3), "contended")), ([], [["owner", "late"]]))
        self.assertIn("unless it is chance", warnings(history(1, 3)))
        self.assertEqual(verdict(history(1, 8)), [("stall", ["owner"], ["late"])])
        self.assertEqual(verdict(history(9, 3)), [("stall", ["owner"], ["late"] * 9)])

    def test_excerpts_of_other_times_or_jvms_are_not_merged(self):
        excerpt = '"{0}" Id={0} BLOCKED on L@{0} owned by "{1}" Id={1}\n\tat A.run(A.java:1)\n'.format
        self.assertEqual(verdict(explain(excerpt(1, 2) + excerpt(2, 1))), [("deadlock", ["1", "2"], [])])
        for stamp in "2025-01-31 {}:00:00\n", "2025-01-31 {}:00:00 WARN stuck: ":
            reports = explain_all(stamp.format(12) + excerpt(1, 2) + stamp.format(13) + excerpt(2, 1))
            self.assertEqual([verdict(report) for report in reports], [[], []])
        reports = explain_all(excerpt(1, 2) + excerpt(2, 1), excerpt(3, 4))
        self.assertEqual([len(report["findings"]) for report in reports], [1, 0])

    def test_a_log_line_is_no_header(self):
        line = 'WARN request "GET /x" prio=1 tid=77 done\n'
        report = explain(whole(blocked("a", 1, 10, 11), line, blocked("b", 2, 11, 10)))
        self.assertEqual((verdict(report), len(report["threads"])), ([("deadlock", ["a", "b"], [])], 2))
        self.assertIn("is not a thread dump", run_explain(line).stderr)

    def test_an_exception_within_a_stack_keeps_its_frames_out(self):
        broken = blocked("a", 1, 10, 11).replace("\t- waiting", LOGGED_EXCEPTION + "\t- waiting")
        report = explain(whole(broken, blocked("b", 2, 11, 10)))
        self.assertEqual(verdict(report), [("deadlock", ["a", "b"], [])])
        self.assertEqual(stacks(report), [("a", ["A.run"]), ("b", ["A.run"])])
        self.assertEqual(["stack_note" in each for each in report["threads"]], [True, False])

    def test_locks_under_an_unknown_header_are_nobodys(self):
        idle = thread("idle", 1, "RUNNABLE", "\tat java.lang.Thread.run(Thread.java:1)")
        unknown = "?? a header\n\tat A.put(A.java:2)\n\t- locked <0xa> (a L)\n"
        report = explain(whole(idle, unknown, blocked("late", 3, 10, 11)))
        self.assertEqual(notes(report, "contended"), [["late"]])
        self.assertIn("1 line of the dump could not be read", warnings(report))

    def test_the_layouts_of_other_programs(self):
        for program, layout in LAYOUTS.items():
            with self.subTest(program):
                text = "".join(layout.format(own, 3 - own) + "\n  at A.run(A.java:1)\n" for own in (1, 2))
                self.assertEqual(verdict(explain(text)), [("deadlock", ["t1", "t2"], [])])
        self.assertIn("JRockit", run_explain('===== FULL THREAD DUMP =====\n"a" id=1 idx=0x4 tid=2 prio=5 alive').stderr)

    def test_an_initialiser_may_hide_waiters(self):
        text = '"a" Id=1 RUNNABLE\n\tat A.{}(A.java:1)\n'.format
        self.assertEqual([explain(text(name))["capture"]["partial"] for name in ("<clinit>", "run")], [True, False])

    def test_a_dump_beside_a_saved_report(self):
        text = whole(blocked("a", 1, 10, 11), blocked("b", 2, 11, 10))
        self.assertEqual([len(r["findings"]) for r in explain_all(json.dumps(explain(text)) + "\n" + text)], [1, 1])

    def test_a_cycle_that_has_ended_is_told(self):
        report = explain(whole(blocked("a", 1, 10, 11), blocked("b", 2, 11, 10)), whole(thread("a", 1, "RUNNABLE")))
        self.assertEqual(verdict(report), [])
        self.assertIn("dump 1 of 2 has a cycle", warnings(report))

    def test_an_idle_pool_is_folded(self):
        frames = ["jdk.internal.misc.Unsafe.park(Native Method)", "java.util.concurrent.ThreadPoolExecutor.getTask(T.java:1)"]
        workers = (thread(f"http-{n}", n, "WAITING (parking)", *(f"\tat {f}" for f in frames)) for n in range(1, 201))
        text = run_explain(whole(*workers), options=()).stdout
        self.assertIn('200 idle threads "http-*"', text)
        self.assertEqual(text.count("getTask"), 1)

    def test_too_many_threads(self):
        self.assertIn("more than 1000000 threads", run_explain('#1 "a"\n#2 "a"\n' * 500001).stderr)


class Growth(unittest.TestCase):
    busy = True

    def instructions(self, text):
        with scratch_folder() as folder:
            (folder / "dump").write_text(text)
            counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
            result = run(*counter, JHANG, "explain", folder / "dump", timeout=300)
        self.assertIn(" in dump (JDK 17)", result.stdout)
        return max(int(count.replace(",", "")) for count in re.findall(r"I +refs: +([\d,]+)", result.stderr))

    def test_ten_times_the_text_costs_ten_times_the_work(self):
        ways = {
            "one chain": lambda size: whole(*(blocked("t", n, n + 1, n) for n in range(1, size))),
            "one ring": lambda size: whole(*(blocked("t", n + 1, (n + 1) % size + 1, n + 1) for n in range(size))),
            "many cycles": lambda size: whole(*(blocked("t", n + 2, (n ^ 1) + 2, n + 2) for n in range(size))),
            "many dumps": lambda size: whole(blocked("a", 1, 10, 11), blocked("b", 2, 12, 10)) * size,
        }
        for way, text_of in ways.items():
            with self.subTest(way):
                self.assertLess(self.instructions(text_of(3000)) / self.instructions(text_of(300)), 12)
