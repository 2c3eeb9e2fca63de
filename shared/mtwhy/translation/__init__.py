"""The decoder, its features, and the tuning of their weights."""
