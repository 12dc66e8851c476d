"""Where news comes from: Hacker News, GitHub and feeds. Each function raises `WebError`."""
