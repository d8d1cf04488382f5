"""What an agent sees and does."""

from spritewise.frames.budget import Budget
from spritewise.frames.edition import EDITIONS, Edition
from spritewise.frames.frame import Action, Category, Frame, Outcome, Transition

__all__ = ["EDITIONS", "Action", "Budget", "Category", "Edition", "Frame", "Outcome", "Transition"]
