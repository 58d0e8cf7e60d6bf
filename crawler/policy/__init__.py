"""Pure decisions. The time is passed in."""
