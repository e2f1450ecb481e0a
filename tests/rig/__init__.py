"""Real parts for tests: a web server on loopback, a browser, and a person's hands."""
