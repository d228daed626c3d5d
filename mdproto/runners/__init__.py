"""One module per agent CLI: its argv, and its output read into one Outcome."""
