"""Hands and eyes: what is on a screen, how to find it again, and how to act on it."""
