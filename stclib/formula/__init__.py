"""The formula language: text in, a small tree out. Nothing here loads NumPy, and nothing is ever run as Python."""
