"""N-gram language models: estimating, querying, and ARPA files."""
