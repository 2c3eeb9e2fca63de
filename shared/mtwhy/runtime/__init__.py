"""Tasks, the store of their results, and the runners that compute them."""
