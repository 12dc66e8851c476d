"""How people check on Recado and correct it: approvals, audit, traces, undo and health."""
