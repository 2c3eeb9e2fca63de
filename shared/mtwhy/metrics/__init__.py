"""Translation metrics as counts that add, and their significance."""
