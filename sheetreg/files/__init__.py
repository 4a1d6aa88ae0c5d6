"""Files in and out: workbooks, data tables, values written back, and conversion by LibreOffice."""
