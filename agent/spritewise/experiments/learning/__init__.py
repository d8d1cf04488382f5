"""``bench learning``: how well each learner predicts unseen levels, by amount of training."""
