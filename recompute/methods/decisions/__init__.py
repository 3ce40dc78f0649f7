"""Decisions: selected options, the outputs that follow from them, and the labels that follow from those."""
