"""The commands that change the board."""
