"""Tables for people: one model, filled from a report or a comparison, and written in several formats."""
