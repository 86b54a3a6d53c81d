"""The levels of the intervals that a recovery study checks."""

LEVELS = (50, 90, 95)
