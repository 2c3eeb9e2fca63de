"""Edit accounting: diff two systems, give each edit a cause, and rescore one cause at a time."""
