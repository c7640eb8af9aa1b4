"""What each result says, once, as blocks. One module an area, and one function a kind of result."""
