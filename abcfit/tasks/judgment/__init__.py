"""Judgments of the probabilities of events."""
