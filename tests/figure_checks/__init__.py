"""Checks that any figure can be put through."""
