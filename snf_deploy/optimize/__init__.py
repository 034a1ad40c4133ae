"""The search for the fastest engine within an accuracy budget."""
