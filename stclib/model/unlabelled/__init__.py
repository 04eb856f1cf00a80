"""Learning from unlabelled rows and from the names of classes."""
