"""Bytes to text."""

import codecs
import re

from taskorder.errors import InputError

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_OTHER_SCRIPTS = [
    "cp1251",
    "koi8_r",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp874",
    "cp932",
    "euc_jp",
    "gb18030",
    "big5",
    "cp949",
]
_SAMPLE = 200_000


def decode(content: bytes, name: str, encoding: str | None, notes: list[str]) -> str:
    marked = next((codec for mark, codec in _BYTE_ORDER_MARKS.items() if content.startswith(mark)), None)
    codec = encoding or marked or _unmarked_encoding(content, notes)
    try:
        text = content.decode(codec)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name} is not {codec} text (see line {line:,}). "
            "Name its encoding with the option encoding, or save the table as xlsx or as CSV in UTF-8."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f'"{codec}" is not an encoding. Try utf-8, utf-16 or cp1252.') from error
    if codec != marked and text[:1000].count("\0") > len(text[:1000]) / 20:
        raise InputError(f"{name} does not look like text. Save it as CSV, or name its encoding (such as utf-16-le).")
    return text.lstrip("\ufeff")


def _unmarked_encoding(content: bytes, notes: list[str]) -> str:
    codec = _unmarked_utf16(content[:1000]) or _eight_bit_encoding(content)
    if codec != "utf-8":
        known_as = "Windows-1252" if codec == "cp1252" else codec
        notes.append(f"The file is not UTF-8, so it was read as {known_as}. If letters look wrong, set the encoding.")
    return codec


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 40:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _eight_bit_encoding(content: bytes) -> str:
    try:
        content.decode("utf-8")
    except UnicodeDecodeError as error:
        sample = content[max(content.rfind(b"\n", 0, error.start), error.start - _SAMPLE, 0) :][: 2 * _SAMPLE]
    else:
        return "utf-8"
    start = content[:_SAMPLE].decode("utf-8", "replace")
    if len(re.findall(r"[^\0-\x7f\ufffd]", start)) > 3 * start.count("\ufffd"):
        return "utf-8"  # damaged, so it will be refused: any other reading would garble the sound letters
    # Western accents stand among plain letters. Detectors misjudge those, so they get only the other scripts.
    runs = list(map(len, re.findall(rb"[\x80-\xff]+", sample)))
    if sum(run for run in runs if run > 2) > sum(runs) / 3:
        from charset_normalizer import from_bytes

        if match := from_bytes(sample.rpartition(b"\n")[0] or sample, cp_isolation=_OTHER_SCRIPTS).best():
            return match.encoding
    return "cp1252"
