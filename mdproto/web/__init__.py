"""The PM's page."""
