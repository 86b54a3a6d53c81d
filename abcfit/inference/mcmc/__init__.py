"""Posteriors from a likelihood, by Markov chain Monte Carlo."""
