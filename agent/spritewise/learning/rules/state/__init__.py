"""The present state of an episode under the learned rules, and its likely future."""
