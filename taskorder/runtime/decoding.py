"""Bytes to text, for every reader of users' files.

chardet alone would not do. It takes some Windows-1252 tables for Thai or Chinese, damaged UTF-8 for Windows-1252,
and a small file with a control character for no text at all. So it is asked only about what is neither.
"""

import codecs
import re
from itertools import islice

from taskorder.errors import InputError

_WIDE = ["utf-16", "utf-32", "utf-16-le", "utf-16-be"]
_OTHER_ALPHABETS = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874"]
_EAST_ASIAN = ["cp932", "euc_jp", "gb18030", "big5", "cp949"]
_CERTAIN = ("utf-8", "utf-16", "utf-32")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][ 0-\xff]{0,1000}")
_START = 1_000


def decode(content: bytes, name: str, encoding: str | None, notes: list[str]) -> str:
    """The content as text, without a BOM. A note names an encoding that had to be guessed."""
    codec = encoding or _encoding_of(content)
    try:
        text = content.decode(codec)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name} is not {codec} text (see line {line:,}). Save it as UTF-8, or name its encoding."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f'"{codec}" is not an encoding. Try utf-8, utf-16 or cp1252.') from error
    start = text[:_START]
    if start.count("\0") > len(start) / 20 and not content.startswith(codecs.BOM_UTF8):
        raise InputError(f"{name} does not look like text. Save it as UTF-8, or name its encoding (such as utf-16-le).")
    if not encoding and codec not in _CERTAIN:
        known_as = "Windows-1252" if codec == "cp1252" else codec
        notes.append(f"The file is not UTF-8, so it was read as {known_as}. If letters look wrong, set the encoding.")
    return text.lstrip("\ufeff")


def _encoding_of(content: bytes) -> str:
    usual = "utf-8" if _is_meant_as_utf8(content) else "cp1252"
    if b"\0" in content[:_START]:
        return _detected(content, _WIDE) or usual
    if usual == "cp1252" and (words := _words_of_another_script(content)):
        return _detected(words, _OTHER_ALPHABETS + _EAST_ASIAN) or usual
    return usual


def _detected(sample: bytes, candidates: list[str]) -> str | None:
    import chardet  # slow to load

    return chardet.detect(sample, include_encodings=candidates, no_match_encoding=None, compat_names=False)["encoding"]


def _is_meant_as_utf8(content: bytes) -> bool:
    """Damaged UTF-8 counts too, and is then refused: any other reading would garble its sound letters."""
    try:
        content.decode()
    except UnicodeDecodeError:
        start = content[:200_000].decode(errors="replace")
        sound_letters = re.findall(r"[^\0-\x7f\ufffd]", start)
        return content.startswith(codecs.BOM_UTF8) or len(sound_letters) > 3 * start.count("\ufffd")
    return True


def _words_of_another_script(content: bytes) -> bytes:
    """A sample of the words beyond ASCII, or nothing if they are Western, whose accents stand among plain letters."""
    words = [match[0] for match in islice(_BEYOND_ASCII.finditer(content), 5_000)]
    runs = [len(run) for word in words for run in re.findall(rb"[\x80-\xff]+", word)]
    in_long_runs = sum(run for run in runs if run > 2)
    return b" ".join(dict.fromkeys(words)) if in_long_runs > sum(runs) / 3 else b""
