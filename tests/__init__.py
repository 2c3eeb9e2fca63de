"""A regular package, so that a stray `tests` in site-packages (compare-mt installs one) cannot hide it."""
