"""From bytes to rows: streams, fields, the separator, the header and the layout."""
