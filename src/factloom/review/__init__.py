"""The review queue, decisions, and what is learnt from them."""
