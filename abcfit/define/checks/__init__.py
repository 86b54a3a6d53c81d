"""Mistakes in a user's functions that would run, and give a wrong fit."""
