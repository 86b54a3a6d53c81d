"""Estimates of a magnitude, and confidence intervals."""
