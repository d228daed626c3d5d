"""Many supervisors and one git server, on loopback."""
