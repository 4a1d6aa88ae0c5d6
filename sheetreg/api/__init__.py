"""What `import sheetreg` offers, in Python's types."""
