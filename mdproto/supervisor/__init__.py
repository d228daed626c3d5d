"""Keeps agents working: a pure policy, and the loop that carries it out."""
