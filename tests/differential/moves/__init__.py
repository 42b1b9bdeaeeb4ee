"""Random requests, most of them valid in the state that the controllers are in."""
