"""A review's local web page."""
