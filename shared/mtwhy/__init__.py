"""Why a machine-translation system scores as it does, and what to fix."""
