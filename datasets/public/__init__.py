"""The public data sets that can be read by name."""
