#!/usr/bin/env python3
"""Usage: embed.py OUTPUT FILE...

Writes C that defines a struct asset for each file: page_css for page.css.
"""

import base64
import hashlib
import sys
from pathlib import Path


def definition(path):
    # As a browser does before it checks the hash, this turns every end of a line into \n.
    text = path.read_text(encoding="ascii")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    lines = (line.replace("\\", "\\\\").replace('"', '\\"').replace("?", "\\?") for line in text.splitlines(True))
    literal = "\n".join('\t"' + line.replace("\n", "\\n") + '"' for line in lines)
    return f'const struct asset {path.name.replace(".", "_")} = {{\n{literal},\n\t"sha256-{digest}",\n}};\n'


def main():
    output, *files = map(Path, sys.argv[1:])
    output.write_text("\n".join(['#include "report/html/assets.h"\n', *map(definition, files)]))


main()
