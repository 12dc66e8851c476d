"""`recado demo`: the real queue, worker and tools, on a scripted model and made-up pages."""
