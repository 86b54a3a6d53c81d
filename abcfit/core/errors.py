"""Errors that are not bugs. Each message gives the cause and the remedy."""


class UsageError(ValueError):
    """A request that cannot be met as it stands: a wrong name, value or folder."""


class FitError(RuntimeError):
    """One participant could not be fitted. The others go on."""

    @classmethod
    def from_failed_prior(cls, failed: int, tried: int) -> "FitError":
        return cls(
            f"{failed} of {tried} simulations from the prior failed: they never stopped, or left "
            "a statistic undefined. Check priors and settings."
        )
