"""What `feature_speed` times: the table of features, their input and their peers."""
