"""Approximate Bayesian computation: what its two methods share."""
