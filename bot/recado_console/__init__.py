"""The web console: what the assistant did, and changing it as it runs."""
