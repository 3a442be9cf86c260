"""A continuous outcome: the cut that best separates its high values from its low ones."""
