"""The PM's checkout, as the supervisor follows it."""
