"""The files and values that people bring: tables, dates and numbers."""
