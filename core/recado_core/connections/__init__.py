"""A person's mailboxes and calendars: what is stored about each, and what is wrong with it."""
