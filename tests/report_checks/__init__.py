"""Checks that hold for any report. Each returns a list of faults, which should be empty."""
