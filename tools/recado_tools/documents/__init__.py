"""Files as people send them: what each is, and what it says."""
