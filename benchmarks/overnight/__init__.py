"""What the soak and the fleet share when tasks are stacked, and land through the queue."""
