"""What the supervisor keeps in `.mdproto/`, and reading it back."""
