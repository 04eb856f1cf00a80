"""All that a user has chosen, as one value, and the file that keeps it."""
