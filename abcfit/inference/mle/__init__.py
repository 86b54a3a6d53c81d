"""Maximum likelihood, the bootstrap and cross-validation."""
