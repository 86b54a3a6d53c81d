"""Choices between two or more alternatives, and decisions against an anchor."""
