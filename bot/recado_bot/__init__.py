"""The gateway: it takes messages in from chat apps, and delivers the answers."""
