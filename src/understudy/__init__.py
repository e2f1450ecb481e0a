"""Show it a task once, and it does it from then on."""

__version__ = "0.1.0"
