"""What every other package stands on: the home, settings, store, workspace, secrets and policies."""
