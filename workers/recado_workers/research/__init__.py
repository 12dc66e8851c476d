"""Research: a coordinator, its specialists, and a report whose links are checked."""
