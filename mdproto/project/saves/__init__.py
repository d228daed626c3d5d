"""What becomes of a save in the PM's editor."""
