"""Test sets and parallel text, and the readers of their formats."""
