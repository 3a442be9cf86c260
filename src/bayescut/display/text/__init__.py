"""Results in sentences and tables, which summaries, plots and reports all draw on."""
