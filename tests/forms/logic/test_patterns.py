import subprocess
import sys

import pytest

from taskorder.errors import InputError
from taskorder.forms.field import AnswerCheck, Field, Logic
from taskorder.forms.form import Form
from taskorder.forms.kinds import Kind
from taskorder.forms.logic import patterns
from taskorder.forms.logic.evaluation import verify
from taskorder.forms.logic.scope import Scope

HUGE = [
    "[0-9]{9999999}",
    "[0-9]{9999999,}?",
    "((a{300}){300}){300}",
    "(" * 30 + "ab" + ")+" * 30,
    "(?x)a{9 999 999}",
    "(?x)(a{3000}) # )\n {3000}",
    "(a{3000}[)]){3000}",
    "(?=a{9999999})",
    "(a)?(?(1)b|c{9999999})",
    "(?r)a{9999999}",
    r"(?fi)[\w\s]{3000}",
]
SLOW = "(a|aa)+"
SLOW_ANSWER = "a" * 80 + "!"


def complaint(test, answer, other="", calculation=""):
    field = Field(0, "code", Kind.TEXT, logic=Logic(checks=(AnswerCheck(test, "No."),)))
    form = Form("form", (field, Field(1, "other", Kind.TEXT, logic=Logic(calculation=calculation))))
    return Scope.finished(form, {0: answer, 1: other}).complaint(field)


@pytest.mark.parametrize("pattern", HUGE)
def test_a_check_with_a_huge_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="more than 10,000 parts"):
        verify(f"regex(., '{pattern}')")


@pytest.mark.parametrize("pattern", ["a" * 9000, "(?:aa)" * 1000, "[a]" * 3000], ids=len)
def test_a_check_with_a_very_long_literal_is_refused(pattern):
    with pytest.raises(InputError, match="250 literal characters"):
        verify(f"regex(., '{pattern}')")


@pytest.mark.parametrize("pattern", ["(", "a{99999999999}", "(" * 3000 + ")" * 3000, "(?V0)(?V1)", "(?au)"], ids=len)
def test_a_check_with_a_malformed_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="malformed"):
        verify(f"regex(., '{pattern}')")


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "123e4567-e89b-12d3-a456-426614174000"),
        (r"(\d{1,3}\.){3}\d{1,3}", "10.0.0.1"),
        (r".{0,9999999}", "any length"),
        (r"(?i)\p{L}+", "Ærø"),
        ("|".join(f"code{number}" for number in range(500)), "code499"),
        (r"\d{1000}", "1" * 1000),
    ],
    ids=lambda text: text[:12],
)
def test_an_ordinary_pattern_matches(pattern, text):
    assert patterns.matches(text, pattern) is True


@pytest.mark.parametrize("pattern", ["[0-9]{9999999}", "a" * 1_000_000, "("], ids=len)
@pytest.mark.parametrize("test", ["regex(., ${other})", "not(regex(., concat(${other}, '')))"])
def test_an_unusable_pattern_from_an_answer_fails_the_check(test, pattern):
    assert "its pattern is malformed or too large" in complaint(test, "1", pattern)


@pytest.mark.parametrize("test", ["{}", "not({})", "{} or false()", "if({}, true(), true())", "string({}) != ''"])
def test_a_pattern_that_times_out_fails_the_check(test):
    assert "takes too long" in complaint(test.format(f"regex(., '{SLOW}')"), SLOW_ANSWER)


def test_a_pattern_that_times_out_in_a_calculation_fails_the_check_that_reads_it():
    assert "takes too long" in complaint("${other}", SLOW_ANSWER, calculation=f"regex(${{code}}, '{SLOW}')")


def test_a_check_that_is_decided_without_its_slow_pattern_passes():
    assert complaint(f"true() or regex(., '{SLOW}')", SLOW_ANSWER) is None


def test_patterns_at_the_limit_keep_within_a_gigabyte():
    program = r"""
import resource
from taskorder.forms.logic import patterns
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
for count in range(1500, 1900):
    patterns.compiled(r"(\X){%d}" % count)
print(patterns.matches("a", "(?R)").name)
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert finished.stdout.strip() == "SLOW_PATTERN"
