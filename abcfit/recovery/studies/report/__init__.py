"""The report on a planned study."""
