"""Moving accounts, with all that is theirs, from one person to another."""
