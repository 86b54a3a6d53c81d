"""ABC from one table of simulations, which serves a whole design."""
