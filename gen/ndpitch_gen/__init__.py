"""Writes the parts of ndpitch's index headers that depend on a rank."""
