"""Checks on any method's fit, and the verdict that follows."""
