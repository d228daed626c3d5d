"""One supervisor among many: the same loop, with leases, and with every write pushed before it counts."""
