"""Formulas in R's notation. formulaic parses them, and nothing in one is ever evaluated."""

import re
from dataclasses import dataclass
from typing import Self

from .errors import UsageError

_CALL = re.compile(r"(C|factor|log|scale|center)\(\s*(?:`([^`]+)`|([\w.]+))\s*\)")
_FORMS = (
    "Join columns with +, * and :, as in 'age + load * group'. A column may stand in factor(), "
    "log(), scale() or center(), and in backticks if its name has spaces."
)


@dataclass(frozen=True)
class Variable:
    column: str
    function: str = ""
    """factor, log, scale, center, or none."""

    def __str__(self) -> str:
        return self.column if self.function in ("", "factor") else f"{self.function}({self.column})"


@dataclass(frozen=True)
class Formula:
    text: str
    terms: tuple[tuple[Variable, ...], ...]
    """Beside the intercept, which every formula has."""

    @classmethod
    def parse(cls, text: str) -> Self:
        import formulaic  # slow to import

        remedy = _FORMS
        if "|" in str(text):
            remedy = "Write no random effects: a hierarchical fit lets each effect vary by person."
        unreadable = UsageError(f"Cannot read the formula {text!r}. {remedy}")
        text = str(text).strip().removeprefix("~").strip()
        try:
            parsed = formulaic.Formula(text)
        except (formulaic.errors.FormulaicError, SyntaxError):
            raise unreadable from None
        if not isinstance(parsed, formulaic.SimpleFormula) or len(parsed) < 2 or parsed[0] != "1":
            raise unreadable

        def variable(factor: formulaic.parser.types.Factor) -> Variable:
            if factor.eval_method.name == "LOOKUP":
                return Variable(factor.expr)
            if not (call := _CALL.fullmatch(factor.expr)):
                raise unreadable
            return Variable(call[2] or call[3], "factor" if call[1] == "C" else call[1])

        return cls(text, tuple(tuple(map(variable, term.factors)) for term in parsed[1:]))

    @classmethod
    def by_levels(cls, column: str) -> Self:
        """What `vary` means."""
        return cls(column, ((Variable(column, "factor"),),))

    @property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))
