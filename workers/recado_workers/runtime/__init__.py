"""The worker process: it drains conversations, runs jobs and fires schedules."""
