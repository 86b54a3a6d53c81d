"""The error for data that cannot be read with certainty, and help with its wording."""

from abcfit.messages import option


class DataError(ValueError):
    """A fault or an ambiguity in the user's data.

    The message gives the place, the cause and a remedy. It is a `ValueError`.

    Examples
    --------
    >>> try:
    ...     abcfit.read(pd.DataFrame({"rt": [510, 620]}))
    ... except abcfit.DataError as error:
    ...     print('rt_unit="ms"' in str(error))
    True
    """

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message)
        self.fix = fix
        """The further options that most likely mend it, as `option` words them, or nothing."""


def another_column(role: str) -> str:
    """The usual remedy for a column that cannot play its role."""
    return f"choose another column with {option('column', {role: 'NAME'})}"
