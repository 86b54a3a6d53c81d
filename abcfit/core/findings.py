"""Findings: the typed facts from which a verdict's trust level and its sentences are made."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any


class Severity(IntEnum):
    """The most that a result can be trusted, given one finding."""

    GOOD = 0
    CAUTION = 1
    POOR = 2

    def __str__(self) -> str:
        return self.name.lower()


GOOD, CAUTION, POOR = Severity


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    template: str = field(compare=False)
    """The sentence, with fields for `subject` and the `numbers`. Users' text never goes in it."""
    subject: str = ""
    """What it is about, such as a parameter."""
    numbers: Mapping[str, float] = field(default_factory=dict)

    @property
    def sentence(self) -> str:
        return self.template.format(subject=self.subject, **self.numbers)

    def plain(self) -> dict[str, Any]:
        """As it is saved."""
        return {
            "code": self.code,
            "severity": str(self.severity),
            "subject": self.subject,
            "numbers": dict(self.numbers),
        }


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.severity)


def severity_of(findings: Iterable[Finding]) -> Severity:
    return max((finding.severity for finding in findings), default=GOOD)
