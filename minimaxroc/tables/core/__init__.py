"""What every format shares: tables, cells, numbers, columns, keys and classes."""
