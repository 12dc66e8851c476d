"""From the outbox to the platform: in order, within its limits, and whole."""
