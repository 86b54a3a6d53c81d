"""The fit of a whole group, in which people are draws from a population."""
