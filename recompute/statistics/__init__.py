"""Inference and rounding. Nothing here knows about packages or SQL."""
