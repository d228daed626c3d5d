"""The one path by which anything is written to a checkout."""
