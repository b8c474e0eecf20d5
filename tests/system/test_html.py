"""The page of --format=html, in a real Chromium."""

import base64
import collections
import contextlib
import functools
import gzip
import json
import os
import pty
import re
import unittest

from support import (
    JHANG, PROGRAMS, ROOT, Sandbox, Scenario, background, dump, jhang, run, scratch_folder, thread_named, wait_until,
)
from support.browser import BACKSPACE, CONTROL, DESKTOP, ENTER, PHONE, RELEASE, TAB, chromium
from support.reports import multiplied

SAVED = ROOT / "tests/data/report-schema-1.json"
TITLES = ".group > summary > span"
HOSTILE = "</script></title></style><img src=x onerror=alert(1)>\"'&lt;<!--]]>"

# Each drawn edge, as the labels of the boxes at its two ends.
EDGES = """[...document.querySelectorAll('.edge')].map(edge => {
    const [line, head] = edge.querySelectorAll('path');
    return [line, head].map(path => {
        const {x, y} = path.getPointAtLength(0);
        const touches = box => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
        const nodes = [...edge.ownerSVGElement.querySelectorAll('.node')];
        return nodes.find(node => touches(node.querySelector('rect').getBBox())).querySelector('title').textContent;
    });
})"""
# The text that leaves its box or its picture, and the boxes that overlap another.
MISPLACED = """[...document.querySelectorAll('.picture svg')].flatMap(svg => {
    const area = element => element.getBoundingClientRect();
    const holds = (a, b) => a.left <= b.left && a.right >= b.right && a.top <= b.top && a.bottom >= b.bottom;
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const boxes = [...svg.querySelectorAll('rect')];
    const frameOf = text => text.parentElement.querySelector('rect') ?? svg;
    const texts = [...svg.querySelectorAll('text')].filter(text => text.textContent);
    return [
        ...texts.filter(text => !holds(area(frameOf(text)), area(text))),
        ...boxes.filter(box => boxes.some(other => other !== box && meet(area(box), area(other)))),
    ].map(element => element.parentElement.textContent);
})"""


def explain(*reports, form="html", options=()):
    result = jhang("explain", f"--format={form}", *options, "-", input="\n".join(map(json.dumps, reports)), timeout=300)
    assert result.returncode in (0, 3, 4) and not result.stderr, result.stderr
    return result.stdout


def stored_reports():
    paths = sorted((ROOT / "tests/data/jhang-0.1.0").glob("*.json.gz"))
    return [json.loads(gzip.decompress(path.read_bytes())) for path in paths]


@functools.cache
def crowd():
    """A deadlock of "left" and "right", with 30 clients behind it in three places."""
    with Scenario(PROGRAMS / "crowd").start(arguments=["30"]) as jvm:
        return dump(jvm.pid, "--window=0")


def waiting_for(owners, kind="deadlock"):
    """A report in which thread N waits for a monitor of owners[N]. It has no pid and no state of the kernel's."""
    def thread(number, owner):
        wait = {"kind": "monitor", "object": f"Lock{owner}", "owner": -1 - owner} if owner is not None else None
        frames = [{"kind": "java", "function": f"com.acme.Task{number}.run"}]
        return {"tid": -1 - number, "name": f"t{number}", "wait": wait, "frames": frames}

    threads = [thread(number, owner) for number, owner in enumerate(owners)]
    tids = [each["tid"] for each in threads]
    if kind == "note":
        return {"schema": 1, "findings": [], "notes": [{"cause": "long-wait", "threads": tids}], "threads": threads}
    return {"schema": 1, "findings": [{"kind": kind, "threads": tids}], "threads": threads}


def dot_edges(report):
    graph = explain(report, form="dot")
    first_lines = re.findall(r'^\t(\w+) \[label="(.*?)(?:\\n|(?<!\\)")', graph, re.M)
    labels = {node: label.replace('\\"', '"') for node, label in first_lines}
    return [[labels[start], labels[end]] for start, end in re.findall(r"^\t(\w+) -> (\w+)", graph, re.M)]


class InBrowser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        session = chromium()
        cls.browser = session.__enter__()
        cls.addClassCleanup(session.__exit__, None, None, None)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def status(self):
        return self.browser.texts("[role=status]")[0]

    def search(self, text):
        self.browser.find("input").send_keys(CONTROL + "a" + RELEASE, BACKSPACE, text)

    def assert_fits(self, size):
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), size[0])

    def assert_sound_links(self):
        ids = self.browser.each("[id]", "'#' + each.id")
        links = self.browser.each("a", "each.getAttribute('href')")
        self.assertEqual(len(ids), len(set(ids)))
        self.assertLessEqual(set(links), set(ids))

    def assert_says_what_the_text_does(self, report):
        """Apart from the text's own headings, and its short lists of tids and of the JVM's threads."""
        def squeezed(text):
            return re.sub(r"[\s:]", "", text)

        self.browser.open(explain(report))
        page = squeezed(self.browser.evaluate("document.querySelector('main').textContent"))
        layout = r"(?m)^(--- .*|     tids .*|.* of the JVM's own .*(\n     .*)+|Also \w+: )"
        text = re.sub(layout, "", explain(report, form="text"))
        self.assertEqual([line for line in text.splitlines() if squeezed(line) not in page], [])


class Reading(InBrowser):
    def test_the_verdict_and_the_advice_come_first_and_nothing_is_loaded(self):
        url = self.browser.open(explain(crowd()))
        headline = explain(crowd(), form="text").partition("\n")[0]
        self.assertEqual((self.browser.driver.title, self.browser.texts("h1")), (headline, [headline]))
        self.assertEqual(self.browser.texts("section > h2"), ["Who waits for whom", "Threads", "Details"])
        tops = [self.browser.find(part).rect["y"] for part in ("h1", ".advice", ".waits", ".graph")]
        self.assertEqual(tops, sorted(tops))
        self.assertIn("in one order", self.browser.texts(".advice")[0])
        self.assertEqual(self.browser.requests(), [url])
        self.assert_sound_links()

    def test_the_policy_refuses_any_other_script_style_or_image(self):
        foreign = '<script>document.title = "ran"</script><style>h1 { display: none }</style><img src="data:,">'
        self.browser.open(explain(crowd()).replace("<main>", "<main>" + foreign))
        self.assertRegex(self.browser.driver.title, "^DEADLOCK")
        self.assertEqual(len(self.browser.texts("h1")), 1)
        complaints = self.browser.complaints()
        self.assertEqual(["Content Security Policy" in each for each in complaints], [True] * 3, complaints)

    def test_it_says_all_that_the_text_does(self):
        saved = json.loads(SAVED.read_text())
        stall = {
            "kind": "stall", "summary": "it waits", "advice": "wait", "ignore_rule": "IgnoreThread=a",
            "threads": [4260], "leads": [{"summary": "look at the producer", "threads": [4261]}],
        }
        death = {"kind": "crash", "signal": "SIGKILL", "summary": "over its limit", "count": 3}
        reports = [
            crowd(), saved, *stored_reports(),
            {**saved, "findings": [stall], "capture": {"warnings": ["one", "two"]}},
            {**saved, "findings": [], "notes": [{"cause": "busy", "summary": "it burns", "threads": [4260]}]},
            {**saved, "findings": [death], "oom": {"probable": True}, "threads": []},
            {**saved, "findings": [], "recovered": {"summary": "it moves again"}},
        ]
        for number, report in enumerate(reports):
            with self.subTest(number):
                self.assert_says_what_the_text_does(report)

    def test_without_scripts_a_link_unfolds_its_stack_and_no_control_is_dead(self):
        self.browser.open(explain(waiting_for([*range(1, 10), 0])), scripts=False)
        self.assertEqual(self.browser.texts("input, button:enabled"), [])
        self.assertNotIn("Task9.run", "".join(self.browser.texts(".stack")))
        self.browser.driver.find_element("xpath", "//*[local-name() = 'a'][contains(., 'Task9')]").click()
        wait_until(lambda: self.browser.texts(".stack:target") == ["J  com.acme.Task9.run"], "the stack to unfold")

    def test_a_phone_needs_no_sideways_scroll(self):
        self.browser.open(explain(crowd(), *stored_reports()), size=PHONE)
        self.browser.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
        self.assert_fits(PHONE)
        clipped = self.browser.each(".stack, summary, .card", "each.scrollWidth > each.clientWidth && each.textContent")
        self.assertEqual([text for text in clipped if text], [])

    def test_an_option_in_the_advice_stays_on_one_line(self):
        report = waiting_for([1, 0])
        report["findings"][0]["advice"] = " ".join(f"{'i' * length} -XX:+Use-It" for length in range(1, 40))
        self.browser.open(explain(report), size=PHONE)
        heights = self.browser.each(".advice .option", "each.getClientRects().length * each.offsetHeight")
        self.assertEqual(len(heights), 39)
        self.assertLess(max(heights), 30)

    def test_text_has_contrast_in_light_and_dark(self):
        def luminance(colour):
            channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
            linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
            return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

        colours = """[...document.querySelectorAll('main :not(svg, svg *)')].map(element => {
            let ground = element;
            while (getComputedStyle(ground).backgroundColor === 'rgba(0, 0, 0, 0)') ground = ground.parentElement;
            return [getComputedStyle(element).color, getComputedStyle(ground).backgroundColor];
        })"""
        for scheme in "light", "dark":
            self.browser.open(explain(crowd()), scheme=scheme)
            for text, ground in {tuple(pair) for pair in self.browser.evaluate(colours)}:
                darker, lighter = sorted([luminance(text), luminance(ground)])
                self.assertGreaterEqual((lighter + 0.05) / (darker + 0.05), 4.5, (scheme, text, ground))
                self.assertEqual(luminance(ground) < 0.5, scheme == "dark")

    def test_print_has_the_folded_stacks(self):
        for scripts in True, False:
            self.browser.open(explain(crowd()), scripts=scripts)
            self.assertNotIn("Finalizer", "".join(self.browser.texts(".stack")))
            pdf = base64.b64decode(self.browser.command("Page.printToPDF")["data"])
            printed = run("pdftotext", "-", "-", input=pdf, encoding=None, check=True).stdout.decode()
            self.assertIn("Finalizer$FinalizerThread.run", printed)
            self.assertNotIn("Finalizer", "".join(self.browser.texts(".stack")))

    def test_a_targets_text_stays_text(self):
        def poisoned(value, key=None):
            if isinstance(value, dict):
                return {name: poisoned(each, name) for name, each in value.items()}
            if isinstance(value, list):
                return [poisoned(each, key) for each in value]
            has_a_form = key in ("kind", "role", "origin", "source", "owner_state", "address", "offset", "cause")
            return f"{HOSTILE}\033\u202e{value}{'W' * 3000}" if isinstance(value, str) and not has_a_form else value

        report = {**json.loads(SAVED.read_text()), "pools": [{"kind": "queue", "type": "a", "name": "b"}]}
        for thread in report["threads"]:
            thread["pool"] = "c"
        count = "document.querySelectorAll('script, style, img, [onerror]').length"
        for options in [], ["--all"]:
            page = explain(poisoned(report), options=options)
            self.assertNotRegex(page, "[\033\u202e]")
            url = self.browser.open(page, size=PHONE)
            self.assertEqual((self.browser.evaluate(count), self.browser.requests()), (2, [url]))
            for part in "h1", ".waits a", ".node title", "tbody th", TITLES, ".stack", ".details dd":
                text = self.browser.evaluate(f"document.querySelector('{part}').textContent")
                self.assertIn(f"{HOSTILE}\\x1b\\u202e", text, part)
            self.assertIn(HOSTILE, self.browser.driver.title)
            self.assert_fits(PHONE)
            self.assertEqual(self.browser.evaluate(MISPLACED), [])


class Finding(InBrowser):
    def test_equal_stacks_are_folded_and_all_unfolds_them(self):
        self.browser.open(explain(crowd()))
        blocked = f"[data-state=blocked]{TITLES}"
        titles = self.browser.texts(blocked)
        self.assertEqual([title.partition(" wait")[0] for title in titles], ['10 threads "client-*"'] * 3)
        self.browser.open(explain(crowd(), options=["--all"]))
        self.assertEqual(len(self.browser.texts(blocked)), 30)

    def test_search_finds_a_frame_a_folded_thread_and_nothing(self):
        total = len(crowd()["threads"])
        self.browser.open(explain(crowd()))
        before = self.browser.texts(f"{TITLES}, .stack"), self.status()
        self.search("finalizerTHREAD")
        self.assertEqual(self.status(), f"1 of {total} threads match")
        self.assertRegex("".join(self.browser.texts(".match")), r"^J  java.lang.ref.Finalizer\$FinalizerThread.run")
        self.search("client-17")
        self.assertEqual(self.status(), f"1 of {total} threads match")
        self.assertEqual(self.browser.texts(".members b"), [f'"client-17" ({thread_named(crowd(), "client-17")["tid"]})'])
        self.search("no such thing")
        self.assertEqual((self.status(), self.browser.texts(TITLES)), (f"0 of {total} threads match", []))
        self.search("")
        self.assertEqual((self.browser.texts(f"{TITLES}, .stack"), self.status()), before)

    def test_search_finds_long_names_and_what_is_pasted_from_a_dump(self):
        def thread(number, method):
            return (
                f'"{"long-" * 30}{number}-end" #{number} prio=5 tid=0x00007f00 nid=0x1a0{number} waiting on condition\n'
                "   java.lang.Thread.State: WAITING (parking)\n"
                "\tat jdk.internal.misc.Unsafe.park(java.base@17.0.9/Native Method)\n"
                f"\t- parking to wait for  <0x00000007100000{number}0> (a java.util.concurrent.FutureTask)\n"
                f"\tat demo.W.{method}(W.java:3)\n"
                "\tat demo.Outer.call(shop@1.2/Outer.java:77)\n\n"
            )

        threads = [thread(1, "go"), thread(2, "go"), thread(3, "alone")]
        text = "Full thread dump OpenJDK 64-Bit Server VM (17.0.9+9 mixed mode):\n\n" + "".join(threads)
        self.browser.open(jhang("explain", "--format=html", "-", input=text).stdout)
        matches = {"demo.W.go(W.java:3)": 2, "go(W.ja": 2, "demo.W.go(W.java:30)": 0, "0x1a09": 0, "[(*\\": 0}
        matches |= {"at app//demo.W.go(W.java:3)": 2, threads[0].splitlines()[5]: 3}
        for number in 2, 3:
            header, _, _, lock, *_ = threads[number - 1].splitlines()
            pieces = f"long-{number}-end", f"0x1A0{number}", f"0x00000007100000{number}0", header, lock
            matches |= dict.fromkeys(pieces, 1)
        for query, count in matches.items():
            with self.subTest(query):
                self.browser.each("input", f"(each.value = {json.dumps(query)}, each.dispatchEvent(new Event('input')))")
                self.assertEqual(self.status(), f"{count} of 3 threads match")
                self.assertEqual(bool(self.browser.texts(".no-match")), count == 0)

    def test_filters_add_up_and_narrow_a_search(self):
        self.browser.open(explain(crowd()))
        self.assertEqual(self.browser.texts(".filters button")[:2], ["At fault 2", "Blocked 30"])
        self.browser.find("button[data-state=fault]").click()
        self.assertCountEqual([title.split()[0] for title in self.browser.texts(TITLES)], ['"left"', '"right"'])
        self.browser.find("button[data-state=blocked]").click()
        self.assertRegex(self.status(), "^32 of")
        self.search("Main.serve")
        self.assertRegex(self.status(), "^30 of")

    def test_the_keyboard_reaches_a_hidden_stack_through_the_graph(self):
        def focus_is(selector):
            return self.browser.evaluate(f"document.activeElement.matches('{selector}')")

        def tab_to(selector):
            for _ in range(30):
                self.browser.press(TAB)
                if focus_is(selector):
                    return
            self.fail(f"Tab does not reach {selector}")

        self.browser.open(explain(crowd()))
        self.browser.press("/", "main")
        self.assertEqual(self.browser.find("input").get_property("value"), "main")
        tab_to("button[data-state=blocked]")
        self.browser.press(" ")
        self.assertRegex(self.status(), "^30 of")

        self.browser.evaluate("document.querySelector('.waits a').focus()")
        tab_to(".picture a")
        name = self.browser.evaluate("document.activeElement.querySelector('title').textContent")
        self.browser.press(ENTER)
        wait_until(lambda: focus_is(".group[open] > summary"), "the focus to follow")
        self.assertTrue(self.browser.texts(":focus > span")[0].startswith(name))
        self.assertIn("Main.take", self.browser.texts(".stack:target")[0])
        self.browser.press(ENTER)
        self.assertEqual(self.browser.texts(".stack:target"), [])

    def test_ten_thousand_threads(self):
        model = thread_named(crowd(), "client-0")
        model = {**model, "frames": [frame for frame in model["frames"] if frame["kind"] == "java"][-3:]}
        total, stacks = len(crowd()["threads"]) + 10_000, []
        for distinct in False, True:
            self.browser.open(explain(multiplied(crowd(), model, 10_000, distinct)))
            stacks.append(int(re.fullmatch(rf"{total} threads in (\d+) stacks", self.status())[1]))
            self.assertLess(len(self.browser.texts(".node")), 20)
            self.search("worker-9876")
            self.assertEqual(self.status(), f"1 of {total} threads match")
            names = f"{TITLES}, .members b"
            wait_until(lambda: "worker-9876" in "".join(self.browser.texts(names)), "the match to show")
        self.assertEqual(stacks[1] - stacks[0], 9_999)


class Graph(InBrowser):
    def test_it_has_the_edges_of_dot_and_nothing_overlaps(self):
        reports = {
            "crowd": crowd(),
            "saved": json.loads(SAVED.read_text()),
            "self": waiting_for([0]),
            "ring": waiting_for([*range(1, 12), 0]),
            "trees on a ring": waiting_for([1, 2, 0, 0, 0, 1, 2, 2, 2]),
            "tree": waiting_for([None, 0, 0, 1, 1, 2, 5], kind="stall"),
            "note": waiting_for([None, 0, 0], kind="note"),
        }
        for name, report in reports.items():
            with self.subTest(name):
                self.browser.open(explain(report))
                self.assertTrue(dot_edges(report))
                self.assertCountEqual(self.browser.evaluate(EDGES), dot_edges(report))
                self.assertEqual(self.browser.evaluate(MISPLACED), [])

    def test_a_filter_is_named_and_leaves_the_cycle_whole(self):
        self.browser.open(explain(waiting_for([1, 2, 0])))
        cycle = self.browser.evaluate(EDGES)
        self.assertEqual(self.browser.texts(".selection"), [])
        self.browser.open(explain(waiting_for([1, 2, 0, 4, 3]), options=["--thread=t1"]))
        self.assertCountEqual(self.browser.evaluate(EDGES), cycle)
        self.assertRegex(self.browser.texts(".selection")[0], "^--thread=t1 selects 1 of 5 threads")
        self.assertIn("Only the selected threads", self.browser.texts(".graph .aside")[0])
        self.assertEqual(len(self.browser.texts(".picture a")), 1)
        self.assert_sound_links()

    def test_a_note_draws_a_wait_that_has_no_owner(self):
        report = waiting_for([None], kind="note")
        report["threads"][0]["wait"] = {"kind": "park", "object": "Latch"}
        self.browser.open(explain(report))
        self.assertEqual([end for _, end in self.browser.evaluate(EDGES)], ["park on Latch"])

    def test_what_is_too_large_to_draw_is_counted(self):
        shapes = {
            "ring": [*range(1, 500), 0],
            "chain": [None, *range(499)],
            "fan": [None, *[0] * 499],
            "bush on a ring": [1, 0, *(number // 3 for number in range(498))],
        }
        for name, owners in shapes.items():
            with self.subTest(name):
                self.browser.open(explain(waiting_for(owners)))
                labels = self.browser.each(".thread title", "each.textContent")
                self.assertLess(len(labels), 60)
                self.assertEqual(sum(int(re.match(r"\d*", label)[0] or 1) for label in labels), 500)
                self.assertEqual(self.browser.evaluate(MISPLACED), [])
        self.browser.open(explain(waiting_for(range(20))))
        self.assertEqual(len(self.browser.texts(".picture")), 8)
        self.assertIn("12 more chains", self.browser.texts(".graph .aside")[0])


class Pools(InBrowser):
    def rows(self):
        columns = self.browser.texts("thead th")
        cells = self.browser.each("tbody tr", "[...each.cells].map(cell => cell.textContent)")
        return [dict(zip(columns, row)) for row in cells]

    def figures(self, row):
        return [row[column] for column in ("Size", "Limit", "Idle", "Busy", "Of these blocked", "Queued", "Waiters")]

    def test_an_executor_has_its_figures_and_without_them_its_workers(self):
        with Scenario("work-tomcat-saturated").start() as jvm:
            report = dump(jvm.pid)
        self.assert_says_what_the_text_does(report)
        self.assertRegex(self.rows()[0]["Pool"], r"^http-nio-.* Tomcat executor$")
        self.assertEqual(self.figures(self.rows()[0]), ["6", "6", "0", "6", "6", "6", "0"])
        self.assertIn("6 busy workers", self.browser.texts(".finding")[0])
        self.assertEqual(json.loads(explain(report, form="json"))["pools"], report["pools"])

        del report["pools"]
        self.browser.open(explain(report))
        (row,) = (row for row in self.rows() if row["Pool"].startswith("http-nio"))
        self.assertEqual(self.figures(row), ["6", "–", "0", "6", "6", "–", "–"])

    def test_a_pool_that_lends_has_its_waiters(self):
        with Scenario("work-lent-nested").start() as jvm:
            page = jhang("--format=html", jvm.pid).stdout
        for size in PHONE, DESKTOP:
            self.browser.open(page, size=size)
            self.assert_fits(size)
        self.assertEqual(self.rows()[0]["Pool"], "orders Tomcat JDBC")
        self.assertEqual(self.figures(self.rows()[0]), ["2", "2", "0", "2", "–", "–", "6"])


class Runs(InBrowser):
    def assert_one_page(self, page, reports):
        tags = collections.Counter(re.findall(r"<(!DOCTYPE|/?html|/?main|/?script|/?article)\b", page))
        once = dict.fromkeys(["!DOCTYPE", "html", "/html", "main", "/main", "script", "/script"], 1)
        self.assertEqual(tags, {**once, "article": reports, "/article": reports})
        self.browser.open(page)
        self.assertEqual(self.browser.texts("nav a"), self.browser.texts("main > article h1"))
        self.assertEqual(len(self.browser.texts("nav a")), reports)
        self.assert_sound_links()

    def test_files_with_the_same_reports_and_one_that_is_missing(self):
        with scratch_folder() as folder:
            (folder / "two").write_text(f"{json.dumps(crowd())}\n" * 2)
            result = jhang("explain", "--format=html", "missing", "two", "two", "missing", cwd=folder)
            self.assertEqual(jhang("explain", "--format=html", "missing", cwd=folder).stdout, "")
        self.assertEqual((result.returncode, result.stderr.count("cannot open missing")), (4, 2))
        self.assert_one_page(result.stdout, 4)
        self.search("client-17")
        statuses = self.browser.texts("[role=status]")
        self.assertEqual(["match" in status for status in statuses], [True, False, False, False])

    def test_what_could_not_be_read_is_listed_first_and_as_text(self):
        with scratch_folder() as folder:
            (folder / "junk").write_text("junk\n")
            result = jhang("explain", "--format=html", SAVED, "junk", "<img src=x>", cwd=folder)
        self.browser.open(result.stdout, scripts=False)
        self.assertEqual([f"jhang: {text}" for text in self.browser.texts(".errors li")], result.stderr.splitlines())
        self.assertRegex(self.browser.texts("main > :first-child")[0], "^2 errors")
        self.assertNotIn("<aside", explain(crowd()))

    def test_the_title_is_the_gravest_verdict_and_the_index_has_their_colours(self):
        healthy = {**waiting_for([None]), "findings": []}
        reports = [healthy, waiting_for([None, 0], kind="stall"), waiting_for([1, 0]), healthy]
        with scratch_folder() as folder:
            for number, report in enumerate(reports):
                (folder / str(number)).write_text(json.dumps(report))
            of_files = jhang("explain", "--format=html", *"0123", cwd=folder).stdout
        for page in of_files, explain(*reports):
            self.assertIn("<title>DEADLOCK", page)
            self.browser.open(page)
            colour = "getComputedStyle(each).color"
            self.assertEqual(self.browser.each("nav strong", colour), self.browser.each("h1 strong", colour))
            self.assertEqual(len(set(self.browser.each("nav strong", colour))), 3)

    def test_dump_and_info_of_two_jvms(self):
        deadlock = Scenario("java-monitor-abba")
        with Sandbox(journal=True) as box, deadlock.start() as first, deadlock.start() as second:
            dumped = jhang("--format=html", "--window=0", "--journal", first.pid, second.pid, sandbox=box)
            wait_until(lambda: len(box.entries()) == 2, "both entries")
            shown = jhang("info", "--format=html", "--lines=2", sandbox=box)
        self.assertEqual((dumped.returncode, shown.returncode), (4, 0))
        self.assert_one_page(dumped.stdout, 2)
        self.assert_one_page(shown.stdout, 2)
        self.assertEqual([text.split()[0] for text in self.browser.texts("article > .aside")], ["Logged"] * 2)


class Terminal(unittest.TestCase):
    def test_the_page_is_neither_paged_nor_coloured(self):
        ours, theirs = pty.openpty()
        command = [JHANG, "explain", "--format=html", "--color=always", SAVED]
        env = {"TERM": "xterm", "PAGER": "sed s/^/paged/"}
        with open(ours, "rb", buffering=0) as terminal, background(*command, stdout=theirs, env=env):
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):  # EIO, once jhang has closed its end
                while chunk := terminal.read(65536):
                    shown += chunk
        self.assertEqual(shown.decode().replace("\r\n", "\n"), jhang("explain", "--format=html", SAVED).stdout)
        self.assertNotIn(b"\033", shown)
