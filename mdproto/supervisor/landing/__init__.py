"""Reviewing a submission, and landing it."""
