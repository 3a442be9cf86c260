"""Risk groups: the cut of a marker for a time to an event with no horizon."""
