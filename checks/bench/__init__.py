"""Benchmarks on seeded synthetic rows. Whole processes are timed, with their peers in the same run."""
