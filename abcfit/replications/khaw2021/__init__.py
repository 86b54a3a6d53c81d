"""Khaw, Stevens & Woodford (2021), Individual differences in the perception of probability."""
