"""What a task handed in, and what became of it."""
