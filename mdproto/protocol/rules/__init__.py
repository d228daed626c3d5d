"""One short function per rule. Each yields its findings."""
