"""Phrase pairs and phrase tables."""
