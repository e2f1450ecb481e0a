"""Where the parts are put together. Every entry point goes through here."""
