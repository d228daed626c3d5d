"""All that is POSIX-only."""
