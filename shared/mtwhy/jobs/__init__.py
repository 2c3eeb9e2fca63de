"""One file per job: its preparation, its tasks and its plan."""
