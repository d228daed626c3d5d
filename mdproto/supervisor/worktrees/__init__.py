"""Making, repairing and removing the worktrees that runs use."""
