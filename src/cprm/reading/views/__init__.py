"""From courses to the views of actors that a reading gives back."""
