"""The rules, as pure functions over text. Standard library only."""
