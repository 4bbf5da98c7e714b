"""Opening a source by its content: Arrow, Parquet, workbooks and transposed matrices."""
