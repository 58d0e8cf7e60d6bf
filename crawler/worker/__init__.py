"""What runs in a worker process: one task from request to result. It never touches the state."""
