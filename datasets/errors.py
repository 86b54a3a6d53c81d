"""The error for data that cannot be read with certainty, and help with its wording."""

import re
import shlex

_IN_PYTHON = {
    "--column": '--column ROLE=NAME is read(..., ROLE="NAME")',
    "--label": '--label A=B is read(..., labels={"A": "B"})',
    "--rt-unit": '--rt-unit UNIT is read(..., rt_unit="UNIT")',
    "--estimate-unit": '--estimate-unit UNIT is read(..., estimate_unit="UNIT")',
    "--where": '--where RULE is read(..., where="RULE")',
    "--mask": '--mask RULE is read(..., mask="RULE")',
    "--keep-practice": "--keep-practice is read(..., keep_practice=True)",
    "--order": '--order A is read(..., order="A"), or order=["A", "B"] for two',
    "--sheet": '--sheet NAME is read(..., sheet="NAME")',
    "--participant": '--participant ID is data.select(["ID"])',
    "--set": "--set NAME=VALUE is model.set(NAME=VALUE)",
    "--vary": '--vary NAME=COLUMN is model.vary(NAME="COLUMN")',
}


class DataError(ValueError):
    """A fault or an ambiguity in the user's data. The message gives the cause and the remedy.

    Remedies name the command line's options, so a note in the traceback translates them.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        named = dict.fromkeys(re.findall(r"--[a-z-]+", message))
        spellings = "; ".join(_IN_PYTHON[option] for option in named if option in _IN_PYTHON)
        self.python_note = spellings and f"In Python, {spellings}."
        if self.python_note:
            self.add_note(self.python_note)


def column_option(role: str, name: str) -> str:
    """As it has to be typed in a shell, where a name may hold spaces."""
    return f"--column {role}={shlex.quote(name)}"
