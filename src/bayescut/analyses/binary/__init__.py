"""Two classes: the result of `cutpoint` and `assess`, and what can be derived from it."""
