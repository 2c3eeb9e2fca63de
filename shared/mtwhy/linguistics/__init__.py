"""Tags, verb phrases, trees, parsing and names."""
