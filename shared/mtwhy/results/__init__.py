"""What each job returns, as versioned models."""
