"""The commands of docs/alerting.md, so that tests run what an operator reads."""

import re

from support import ROOT


def block_with(text):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/alerting.md").read_text(), re.S)
    [block] = [each for each in blocks if text in each]
    return block


def hook(url):
    return re.sub(r"(?m)^url=.*", f"url={url}", block_with("#!/bin/sh"))
