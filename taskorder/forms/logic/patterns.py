"""Matching the patterns of `regex()`, in bounded memory and time. A pattern may come from an answer."""

from functools import lru_cache

import regex
from regex import _regex_core

from taskorder.forms.logic.values import Unknown

MAX_LENGTH = 10_000
MAX_PARTS = 10_000
MAX_LITERALS = 250  # preparing to search for a literal takes cubic time, and no timeout stops that
_SECONDS = 0.1

_TOKEN = regex.compile(r"\\Q(?P<quoted>.*?)(?:\\E|$)|\\[pP]\{\w+\}|\\.|\[:\w+:\]|\[\^?\]?|.", regex.DOTALL)
_ASCII = {r"\d": "0-9", r"\w": "a-zA-Z0-9_", r"\s": r"\x20\t-\r"} | {
    rf"\p{{{name}}}": members
    for name, members in {
        "Alpha": "a-zA-Z",
        "Alnum": "a-zA-Z0-9",
        "Lower": "a-z",
        "Upper": "A-Z",
        "Digit": "0-9",
    }.items()
}
_NOT_ASCII = {name[:2].upper() + name[2:]: members for name, members in _ASCII.items()}


class PatternError(ValueError):
    """A pattern is malformed or too large."""


def matches(text: str, pattern: str) -> bool | Unknown:
    """Tell whether a pattern matches all of a text, or why that cannot be told."""
    try:
        # The clock counts every thread's work, so a match that let other threads run could be late through no fault.
        return compiled(pattern).fullmatch(text, concurrent=False, timeout=_SECONDS) is not None
    except PatternError:
        return Unknown.BAD_PATTERN
    except (TimeoutError, MemoryError):
        return Unknown.SLOW_PATTERN


@lru_cache(maxsize=64)
def compiled(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern, or raise a `PatternError` that says what is wrong with it."""
    if len(pattern) > MAX_LENGTH:
        raise PatternError(f"its pattern has more than {MAX_LENGTH:,} characters")
    try:
        pattern = _as_in_java(pattern)
        tree = _parsed(pattern)
        if _parts(tree) > MAX_PARTS:
            excess = f"{MAX_PARTS:,} parts once its repeats are written out. Use smaller counts, or string-length()"
        elif _literals(tree) > MAX_LITERALS:
            excess = f"{MAX_LITERALS} literal characters in one alternative. Compare long texts with = or contains()"
        else:
            return regex.compile(pattern, cache_pattern=False)
    except Exception as error:  # besides its own error, regex raises many built-in ones on odd patterns
        raise PatternError(f"its pattern is malformed ({error})") from error
    raise PatternError(f"its pattern has more than {excess}")


def _as_in_java(pattern: str) -> str:
    """Respell a pattern so that it means what it does in ODK: `\\d` and its like know only ASCII, and sets nest."""
    parts = []
    depth = 0
    nests = False
    for match in _TOKEN.finditer(pattern):
        token = match[0]
        if match["quoted"] is not None:
            parts.append(regex.escape(match["quoted"]))
        elif token in _ASCII or token in _NOT_ASCII:
            parts.append(f"[{_ASCII[token]}]" if token in _ASCII else f"[^{_NOT_ASCII[token]}]")
            nests |= depth > 0
        else:
            opens = token[0] == "[" and not token.startswith("[:")
            nests |= depth > 0 and (opens or token == "&")
            depth = max(0, depth + opens - (token == "]"))
            is_doubled = depth and token in "-|~" and parts[-1] == token  # that would be an operator on sets
            parts.append(f"\\{token}" if is_doubled else token)
    return ("(?V1-f)" if nests else "") + "".join(parts)


def _parsed(pattern: str, flags: int = 0) -> object:
    """Parse a pattern with the compiler's own parser, since no other reads all of its syntax alike."""
    source = _regex_core.Source(pattern)
    info = _regex_core.Info(flags, source.char_type, {})
    info.guess_encoding = regex.UNICODE
    source.ignore_space = bool(info.flags & regex.VERBOSE)
    try:
        return _regex_core._parse_pattern(source, info)
    except _regex_core._UnscopedFlagSet:  # a flag for the whole pattern, with which the parser must start again
        return _parsed(pattern, info.global_flags)


def _children(node: object) -> list[object]:
    values = [value for name, value in vars(node).items() if name != "_key"]
    members = [member for value in values for member in (value if isinstance(value, list | tuple) else [value])]
    return [member for member in members if isinstance(member, _regex_core.RegexBase)]


def _parts(node: object) -> int:
    """Count a pattern's parts as the compiler writes them out: once for each repeat that is required, and once more."""
    inner = sum(map(_parts, _children(node)))
    if getattr(node, "case_flags", 0) == _regex_core.FULLIGNORECASE:
        inner += 100  # a set gains a branch for each letter that folds to several, such as ß
    copies: int = getattr(node, "min_count", 0) + 1
    return 1 + copies * inner


def _literals(node: object) -> int:
    """Count the literal characters of the alternative that has most. A set may stand for one."""
    if isinstance(node, _regex_core.Character | _regex_core.SetBase):
        return 1
    counts = map(_literals, _children(node))
    return max(counts) if isinstance(node, _regex_core.Branch) else sum(counts)
