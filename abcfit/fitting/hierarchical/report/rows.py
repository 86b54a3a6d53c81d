"""The rows of `group`, each with what the run recorded of it and of its parameter."""

import math
from dataclasses import dataclass, field
from typing import Any

from abcfit.reports.wording import estimated

from ..result import HierarchicalResult

_MOST_DECIMALS = 12


@dataclass(frozen=True)
class Row:
    name: str
    """The parameter's, without any level."""
    parameter: dict[str, Any]
    quantity: str
    term: str
    values: tuple[float, float, float]
    """The estimate, and its lower and upper limits."""
    p_positive: float
    where: dict[str, str] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    levels: list[str] = field(default_factory=list)

    @property
    def includes_zero(self) -> bool:
        return self.values[1] <= 0 <= self.values[2]

    @property
    def interacts_with(self) -> list[str]:
        """The other columns of any wider term that holds this one."""
        wider = [term for term in self.parameter["terms"] if {*self.columns} < {*term}]
        return list(dict.fromkeys(one for term in wider for one in term if one not in self.columns))

    @property
    def is_coefficient(self) -> bool:
        """Whether it is an interaction, or holds only at the reference levels of other columns."""
        at_reference = not self.where and any(map(self.is_label, self.interacts_with))
        return self.quantity == "slope" and (len(self.columns) > 1 or at_reference)

    def is_label(self, column: str) -> bool:
        return bool(self.parameter["columns"][column]["levels"])


def rows_of(result: HierarchicalResult) -> list[Row]:
    """Without the facts that are a yes or a no, whose typical value and SD would mean nothing."""
    record, rows = result.run["group"], []
    for row, about in zip(result.group.itertuples(), record["rows"], strict=True):
        name, values = row.parameter.partition("[")[0], (row.estimate, row.lower, row.upper)
        if not (parameter := record["parameters"][name])["answers"]:
            rows.append(
                Row(name, parameter, row.quantity, row.term, values, row.p_positive, **about)
            )
    return rows


def rounded(estimate: float, lower: float, upper: float) -> list[str]:
    """To two digits of half the interval, or more where a limit would otherwise pass for 0."""
    if not 0 < upper - lower < math.inf:
        return estimated(estimate, lower, upper)
    least = max(0, 1 - math.floor(math.log10((upper - lower) / 2)))
    tried = range(least, _MOST_DECIMALS if lower > 0 or upper < 0 else least)
    decimals = next((n for n in tried if round(lower, n) and round(upper, n)), least)
    return [f"{one:z.{decimals}f}" for one in (estimate, lower, upper)]


def signed(number: str) -> str:
    return f"+{number}" if float(number) > 0 else number


def step_of(row: Row) -> float:
    """One unit of a slope's column, or a power of ten if its values span far less than that."""
    sd = row.parameter["columns"][row.columns[0]]["sd"]
    return 1 if sd >= 0.1 else 10 ** math.floor(math.log10(sd))


def change(row: Row, step: float) -> list[float]:
    """For such a step of a slope's column: in percent, except on the identity link."""
    if row.parameter["link"] == "identity":
        return [step * value for value in row.values]
    return [100 * math.expm1(min(step * value, 50)) for value in row.values]
