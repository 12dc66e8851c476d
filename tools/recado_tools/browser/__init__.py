"""Chromium, held by one worker. Only `remote` and `logins` are imported before it is needed."""
