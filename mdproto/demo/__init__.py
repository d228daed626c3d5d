"""A scripted team in a scratch repository."""
