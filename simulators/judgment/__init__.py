"""Probability judgments: beliefs, the PTN model, and reporting."""
