"""Result tables, their formats and their destinations."""
