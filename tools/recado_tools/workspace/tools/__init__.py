"""Reading, editing and deleting files."""
