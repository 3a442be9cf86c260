"""What the outcomes that give each row a score share: the search, its test and its optimism."""
