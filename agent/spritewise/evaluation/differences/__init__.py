"""Where a learned model and the true game differ in effect, and what the learner never met."""
