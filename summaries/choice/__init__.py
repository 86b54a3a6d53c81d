"""Statistics of choices, response times and confidence."""
