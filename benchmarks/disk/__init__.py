"""The record on the disk. Each module is a benchmark."""
