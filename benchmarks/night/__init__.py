"""A feature in one night and one review: what it costs in time, runs and visits."""
