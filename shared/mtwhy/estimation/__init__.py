"""Quality estimation: how good a translation is, and where it is wrong, with no reference."""
