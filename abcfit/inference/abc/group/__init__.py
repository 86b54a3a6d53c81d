"""ABC for a whole study, from one set of simulations."""
