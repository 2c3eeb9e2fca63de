"""Views of a result. Nothing here computes a figure."""
