"""What Title and a are worth: macro-F1 in the paper's setting, on the corpora that have titles."""
