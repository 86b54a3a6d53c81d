"""Statistics of probability judgments."""
