"""The Autocorrelated Bayesian Sampler, in every task that it does."""
