"""Every option, declared once with its default, help and validation."""
