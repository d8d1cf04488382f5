"""Turns an exception in an agent into a plain message that says where it came from."""

from spritewise.errors import AsError, SpritewiseError


class AgentError(SpritewiseError):
    """An agent raised an exception, which is this one's ``__cause__``."""


class AsAgentError(AsError):
    kind = AgentError

    def __init__(self, agent: str) -> None:
        super().__init__(f"Agent {agent}")
