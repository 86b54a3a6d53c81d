"""ABC by sequential Monte Carlo, which follows one data set."""
