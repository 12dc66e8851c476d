"""Redis, the guarded batch, leases, and the declarations of all that is stored."""
