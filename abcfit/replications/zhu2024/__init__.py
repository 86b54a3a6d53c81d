"""Zhu, Sundh, Spicer, Chater & Sanborn (2024), The Autocorrelated Bayesian Sampler."""
