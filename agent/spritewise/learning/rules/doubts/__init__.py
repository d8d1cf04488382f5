"""What the evidence leaves open: about meetings, about endings and about the controls."""
