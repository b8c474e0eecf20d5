"""A headless Chromium, for the pages of --format=html."""

import contextlib
import importlib
import json
import sys

from .process import scratch_folder

DEBIAN_PACKAGES = "/usr/lib/python3/dist-packages"
FLAGS = [
    "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars",
    "--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
]
DESKTOP, PHONE = (1280, 900), (360, 740)
# WebDriver's codes for keys. RELEASE lets go of CONTROL.
RELEASE, BACKSPACE, TAB, ENTER, CONTROL = "\ue000", "\ue003", "\ue004", "\ue007", "\ue009"


def selenium():
    """Imported late, so that the tests can be listed without it. Debian's also serves a Python that is not Debian's."""
    if DEBIAN_PACKAGES not in sys.path:
        sys.path.append(DEBIAN_PACKAGES)
    return importlib.import_module("selenium.webdriver")


class Browser:
    def __init__(self, driver, folder):
        self.driver, self.folder, self.pages = driver, folder, 0

    def command(self, name, **parameters):
        """One of the DevTools protocol."""
        return self.driver.execute_cdp_cmd(name, parameters)

    def open(self, html, size=DESKTOP, scheme="light", scripts=True):
        """Loads the page from a file, as someone would who got it with a ticket, and returns its URL."""
        self.pages += 1
        path = self.folder / f"page-{self.pages}.html"
        path.write_text(html, encoding="utf-8")
        self.command(
            "Emulation.setDeviceMetricsOverride", width=size[0], height=size[1], deviceScaleFactor=1, mobile=False
        )
        self.command("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.command("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.complaints()
        self.requests()
        self.driver.get(path.as_uri())
        return path.as_uri()

    def evaluate(self, expression):
        """Works even where the page's own scripts are off, and waits for a promise."""
        answer = self.command("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def each(self, selector, expression):
        """The expression's value for `each` element that matches."""
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => {expression})")

    def texts(self, selector):
        """The text of each matching element that is neither hidden nor folded away."""
        texts = self.each(selector, "each.checkVisibility() ? each.textContent.trim() : null")
        return [text for text in texts if text is not None]

    def press(self, *keys):
        selenium().ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def complaints(self):
        """What the console got since the last call: errors of scripts, and what the page's policy refused."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """The URLs that were asked for since the last call."""
        events = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]


@contextlib.contextmanager
def chromium():
    webdriver = selenium()
    with scratch_folder() as folder:
        options = webdriver.ChromeOptions()
        options.binary_location = "/usr/bin/chromium"
        for flag in FLAGS:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = webdriver.chrome.service.Service("/usr/bin/chromedriver")
        driver = webdriver.Chrome(service=service, options=options)
        try:
            driver.get("about:blank")
            yield Browser(driver, folder)
        finally:
            driver.quit()
