"""The group level, which every method shares: people as draws from a population."""
