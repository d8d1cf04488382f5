"""The agent for the planning track, which learns from copies of the state."""
