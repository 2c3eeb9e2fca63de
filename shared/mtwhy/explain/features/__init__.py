"""Reference-free measures of each system's output, by sub-document."""

from mtwhy.explain.features.measure import ALL_FEATURES, FEATURES, measure_pool, measure_system

__all__ = ["ALL_FEATURES", "FEATURES", "measure_pool", "measure_system"]
