"""A long, seeded run in which everything goes wrong: `python -m benchmarks.soak`. See docs/reliability.md."""
