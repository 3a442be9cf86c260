"""Treatment benefit: the cut of a marker beyond which a treatment is the better choice."""
