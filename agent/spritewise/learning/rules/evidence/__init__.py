"""What has been seen, in the forms that the learner reasons from."""
