"""`evidence`: a score's bands of ACMG/AMP evidence."""
