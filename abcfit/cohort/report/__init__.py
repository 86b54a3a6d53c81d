"""The report on individual differences."""
