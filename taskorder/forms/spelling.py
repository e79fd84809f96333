"""What different spellings of one label have in common."""

import unicodedata

import regex

_NO_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_COMBINING_ACCENTS = dict.fromkeys(map(chr, range(0x300, 0x370)))
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"} | _COMBINING_ACCENTS)


def value_key(label: str) -> str:
    """What two spellings of one value share: all but letter case and spacing.

    >>> value_key(" Seal,  SHAFT") == value_key("seal, shaft")
    True
    """
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


def search_key(label: str) -> str:
    """Return the text that a search compares: the label without case, accents or extra spaces.

    >>> search_key(" Große  Brücke")
    'grosse brucke'
    """
    key = value_key(label)
    return key if key.isascii() else unicodedata.normalize("NFKD", key).translate(_PLAIN_LETTERS)


def letters_of(text: str) -> str:
    """Return a text's search key with nothing but letters and digits.

    >>> letters_of("Café Nord, S.A.")
    'cafenordsa'
    """
    return str(_NO_LETTER.sub("", search_key(text)))
