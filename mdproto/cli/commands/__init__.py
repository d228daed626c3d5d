"""One module per command, found by its name and loaded when called."""
