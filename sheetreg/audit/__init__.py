"""Finding a workbook's regressions, and the mistakes in them."""
