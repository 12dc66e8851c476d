"""Research, from the request to the report."""
