"""What the data themselves show about how they were gathered and stored."""
