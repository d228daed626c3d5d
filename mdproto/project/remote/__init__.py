"""Writing to a board that several machines share through a git remote."""
