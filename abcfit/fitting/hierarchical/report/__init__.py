"""The report of a hierarchical fit."""
