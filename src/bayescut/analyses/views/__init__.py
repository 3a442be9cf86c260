"""What the plots of every outcome share: the marker's axis, and where the cuts are drawn."""
