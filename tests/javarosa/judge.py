"""Asking JavaRosa, ODK's engine, which pyxform ships inside ODK Validate. This needs a JDK, so no test calls it."""

import subprocess
import tempfile
from pathlib import Path

from pyxform.validators.odk_validate import ODK_VALIDATE_PATH
from pyxform.xls2xform import convert


def walks(cases):
    """Return what JavaRosa makes of each pair of an XLSForm's bytes and answers by name."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for content in dict.fromkeys(content for content, _ in cases):
            paths[content] = Path(folder) / f"{len(paths)}.xml"
            paths[content].write_text(convert(content, validate=False).xform, encoding="utf-8")
        lines = ("\t".join([str(paths[content]), *map("=".join, answers.items())]) for content, answers in cases)
        source = Path(__file__).with_name("Judge.java")
        command = ["java", "-Duser.timezone=UTC", "-Duser.language=en", "-cp", ODK_VALIDATE_PATH, source]
        printed = subprocess.run(command, input="\n".join(lines), capture_output=True, encoding="utf-8", check=True)
    return [_walk(block) for block in f"\n{printed.stdout}".split("\ndone")[:-1]]


def _walk(block):
    walk = {"asked": [], "offered": {}, "refused": [], "values": {}}
    for what, name, text in (line.split("\t", 2) for line in block.split("\n") if line):
        if what == "error":
            return {"error": text}
        if what == "offered":
            walk[what].setdefault(name, []).append(text)
        elif what == "value":
            walk["values"][name] = text
        elif name not in walk[what]:
            walk[what].append(name)
    return walk
