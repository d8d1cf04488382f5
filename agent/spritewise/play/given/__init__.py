"""Reads the rules that a user gives to the rule learner."""
