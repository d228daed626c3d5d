"""Every decision of the supervisor, with no I/O."""
