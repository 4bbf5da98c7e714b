"""A VCF as a table, with a row for each ALT allele. Only the fields asked for are parsed."""
