"""Text from files, made safe for a terminal. It follows common/text.h."""

import re

# Control codes, line and paragraph separators, the controls of direction, and bytes that were not UTF-8.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NAMED = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # How "surrogateescape" keeps a byte.
        return f"\\x{code - 0xDC00:02x}"
    return _NAMED.get(match[0], f"\\u{code:04x}")


def printable(text: str) -> str:
    """One line, in which whatever a terminal would act on is written as an escape."""
    return _UNSAFE.sub(_escape, text)
