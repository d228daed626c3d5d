"""What a command in a worktree runs with, so that it gets that worktree's code and not the PM's."""
