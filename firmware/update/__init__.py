"""Settings and code that come over the air."""
