"""How far a label can be trusted: probabilities, the threshold for a target accuracy, and unfamiliar texts."""
