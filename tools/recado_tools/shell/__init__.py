"""Commands, in a sandbox."""
