"""Better labels: their history, which to doubt, and what to label next."""
