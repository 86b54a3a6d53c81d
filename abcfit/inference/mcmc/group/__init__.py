"""MCMC for a whole study. Surrogates make the proposals, and the true likelihoods judge them."""
