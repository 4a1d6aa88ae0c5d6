"""Evaluation: what each block reads, the order to take them in, and one block in one pass."""
