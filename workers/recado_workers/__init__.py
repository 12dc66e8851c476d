"""The worker: it drains conversations, and runs turns and jobs."""
