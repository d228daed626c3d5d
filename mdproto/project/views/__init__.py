"""What every face shows of the board."""
