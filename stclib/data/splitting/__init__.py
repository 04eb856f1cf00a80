"""Which rows are tested: the split plan, its folds, and the copies, groups and times that shape it."""
