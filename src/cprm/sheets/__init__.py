"""Tables of data, however the user holds them, and the values in their cells."""
