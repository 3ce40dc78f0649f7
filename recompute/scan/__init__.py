"""Sorting a manuscript's numerals by whether a claim checks them."""
