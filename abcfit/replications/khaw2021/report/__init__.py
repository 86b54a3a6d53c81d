"""The report on Khaw, Stevens & Woodford (2021)."""
