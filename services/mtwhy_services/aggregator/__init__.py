"""Runs the plans of submitted jobs: fans out to the workers, waits, and fits."""
