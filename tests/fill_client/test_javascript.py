"""Runs the JavaScript's unit tests, so that one command tests both languages."""

import json
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from taskorder.forms.spelling import search_key, value_key

HERE = Path(__file__).parent
KEYS_OF_INPUT = """
import { readFileSync } from "node:fs";
import { searchKey, valueKey } from "../../taskorder/fill_client/search.js";
const texts = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => [valueKey(text), searchKey(text)])));
"""

pytestmark = pytest.mark.skipif(shutil.which("node") is None, reason="These tests need Node.js 18 or later.")


def node(*arguments, given=None):
    done = subprocess.run(["node", *arguments], cwd=HERE, input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", sorted(path.name for path in HERE.glob("*.test.js")))
def test_the_unit_tests_pass(name):
    node("--test", name)


def test_both_languages_give_every_character_the_same_keys():
    # Only characters of Unicode 3.2, since each language may know newer ones that the other does not.
    characters = map(chr, range(sys.maxunicode + 1))
    known = [each for each in characters if unicodedata.ucd_3_2_0.category(each) not in ("Cn", "Co", "Cs", "Lo")]
    texts = [f"a{each}" for each in known]
    answers = json.loads(node("--input-type=module", "--eval", KEYS_OF_INPUT, given=json.dumps(texts)))
    differing = [text for text, keys in zip(texts, answers, strict=True) if keys != [value_key(text), search_key(text)]]
    assert differing == []
