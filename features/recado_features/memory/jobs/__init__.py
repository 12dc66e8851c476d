"""Memory's work in the background."""
