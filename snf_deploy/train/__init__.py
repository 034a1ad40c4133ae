"""Fitting the flows and the head."""
