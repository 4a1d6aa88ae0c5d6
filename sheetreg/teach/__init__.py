"""Workbooks for teaching, written through openpyxl: the lesson, exercises, and their marking."""
