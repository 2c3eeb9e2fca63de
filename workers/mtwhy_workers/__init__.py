"""The Celery app that runs any registered task, and the runner that sends to it."""
