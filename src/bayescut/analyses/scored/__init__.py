"""What the analyses of risk groups, a continuous outcome and treatment benefit share."""
