"""The guided set-up. A module in `steps/` adds a step, and one in `apps/` adds a chat app."""
