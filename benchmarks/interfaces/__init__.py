"""Every route, command and main Python call, on a small input and on one ten times as large."""
