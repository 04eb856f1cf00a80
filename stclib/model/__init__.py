"""Fitted models: training, explanations, the model file and the scikit-learn estimators."""
