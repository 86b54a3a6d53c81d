"""Statistics of probability forecasts."""
