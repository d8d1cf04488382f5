"""The agent that learns a game's rules and plans with them."""
