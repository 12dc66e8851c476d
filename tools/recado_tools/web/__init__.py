"""The web: `search.search`, `fetch.fetch`, `client.download`, and the proxy that they leave by."""
