"""The numerics of regression. Nothing here knows of cells."""
