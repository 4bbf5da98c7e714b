"""Reading and writing tables. The only place that knows file formats."""
