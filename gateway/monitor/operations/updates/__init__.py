"""Settings and code over the air: who has what, and when a device may be sent more."""
