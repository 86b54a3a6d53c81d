"""What every layer speaks of: models, priors, trials, tasks and findings."""
