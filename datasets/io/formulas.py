"""Keeping text from running as a formula when a spreadsheet opens our CSV files."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9,]*\.?[0-9]+(e[+-]?[0-9]+)?%?")


def escape(text: str) -> str:
    # Apostrophes already in front of a formula get one more, so that unescaping is exact.
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
