"""Forecasts of a changing probability."""
