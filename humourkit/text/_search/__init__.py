"""The exact search behind `humourkit.text`. Nothing outside that package imports it."""
