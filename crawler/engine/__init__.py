"""What runs in the coordinator: the loop, and all that it decides."""
