"""Statistics of estimated magnitudes."""
