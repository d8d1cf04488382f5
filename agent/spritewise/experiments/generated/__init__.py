"""Fresh games that nobody could have tuned for, and how agent ``rules`` does on them."""
