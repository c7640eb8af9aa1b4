"""Reviews as workbooks and tables, out and back in."""
