"""A screen of many features for risk groups, by the log-rank statistic."""
