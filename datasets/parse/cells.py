"""What a single cell says: nothing, a number or a label."""

import math
import re
import unicodedata

import numpy as np
import pandas as pd

from abcfit.datasets.io.formulas import unescape

# How R, Python, MATLAB, SPSS, spreadsheets and people write "no value".
_BLANKS = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "[]"}
    | {"undefined", "<undefined>", "<missing>"}
)
_PLACEHOLDERS = frozenset({".", "-", "–", "—"})
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,99}(?:\.[0-9]*)?")
# Thousands are plain where a space sets them off, a comma recurs, or another marks the decimals.
GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?:(?:[ '’]\d{3})+(?:[.,]\d+)?|(?:,\d{3})+\.\d+|(?:\.\d{3})+,\d+"
    r"|(?:,\d{3}){2,})"
)
_PERCENT_SIGN = re.compile(r"(?<=\d) ?%$")


def cell_text(value: object) -> str:
    """The text of any cell, without extra spaces."""
    if isinstance(value, float):
        # pandas turns whole numbers into floats as soon as their column has a gap.
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if not isinstance(value, str):
        if pd.isna(value) is True:
            return ""
        value = str(value).removesuffix(".0")
    return " ".join(unicodedata.normalize("NFC", unescape(value)).split())


def cell_texts(cells: pd.Series) -> pd.Series:
    """The `cell_text` of each, worked out once for cells that are the same."""
    if cells.dtype == np.float64:  # by their bits, since 0.0 and -0.0 are equal but read otherwise
        codes, bits = pd.factorize(cells.to_numpy().view(np.int64))
        distinct = bits.view(float).tolist()
    elif pd.api.types.infer_dtype(cells) in ("string", "integer", "boolean"):
        codes, distinct = pd.factorize(cells)
        distinct = distinct.tolist()
    else:  # where 1 and True would pass for the same
        codes, distinct = np.arange(len(cells)), cells.to_numpy(object)
    texts = np.array([*map(cell_text, distinct), ""], object)[codes]
    return pd.Series(texts, cells.index, object, cells.name)


def is_blank(text: str) -> bool:
    return text.casefold() in _BLANKS


def is_missing(text: str) -> bool:
    """Blank, or "none": PsychoPy's word for no key press, but a fine name for a condition."""
    return is_blank(text) or text.casefold() == "none"


def is_missing_number(text: str) -> bool:
    """Missing, or a dot or a dash, which among labels could be a response key."""
    return is_missing(text) or text in _PLACEHOLDERS


def to_number(text: str) -> float:
    """The finite number written with a decimal point or comma, or else NaN."""
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if len(text) > 4 and GROUPED.fullmatch(text):
        text = text.replace(text.lstrip("+-0123456789")[0], "")
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.nan
    return number if math.isfinite(number) else math.nan


def without_percent(text: str) -> str:
    return _PERCENT_SIGN.sub("", text)


def counting_key(name: str) -> str:
    """Sorts block2 before block10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def label_key(label: object) -> str:
    """What all spellings of a label share: Left and left are one label, as are 1 and 1.0."""
    text = unicodedata.normalize("NFKC", cell_text(label))
    number = to_number(text)
    # Adding zero turns -0.0 into 0.0.
    return text.casefold() if math.isnan(number) else cell_text(number + 0.0)
