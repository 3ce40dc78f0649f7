"""The paired-replay protocol."""
