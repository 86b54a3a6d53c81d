"""Delete this file once nothing imports it: `abcfit.summaries.coherence` is the home."""

from abcfit.summaries.coherence import fallacy_rate, identities, subadditivity

__all__ = ["fallacy_rate", "identities", "subadditivity"]
