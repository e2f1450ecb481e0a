"""A Chromium tab as a surface."""
