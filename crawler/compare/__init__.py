"""Sets the user's products beside those of other shops: reads their list, finds the same product, compares prices."""
