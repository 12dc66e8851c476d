"""Messages and work on their way between the gateway and the workers."""
