"""The HTTP API and the web page: takes uploads, validates and queues jobs, and serves their results."""
