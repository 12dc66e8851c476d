"""Messages to other members, and the names of a household's people."""
