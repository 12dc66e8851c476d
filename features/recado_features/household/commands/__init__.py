"""/household and /tell, with their buttons."""
