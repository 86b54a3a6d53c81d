"""Planning: whole studies are simulated from a known population, and fitted hierarchically."""
