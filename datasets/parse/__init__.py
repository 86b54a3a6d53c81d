"""From cells to values with roles."""
