"""The thesis's agent with transfer."""

from spritewise.agents.base import AgentOptions
from spritewise.agents.papers.scratch import ScratchAgent
from spritewise.learning.logistic.learner import LogisticLearner
from spritewise.learning.logistic.library import read_library


class TransferAgent(ScratchAgent):
    """Acts as ``scratch`` does, on retrained ensembles drawn from the models in ``options.sources``."""

    def _new_learner(self, options: AgentOptions) -> LogisticLearner:
        return LogisticLearner(options.seed, read_library(options.sources))
