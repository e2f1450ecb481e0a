"""Skills: their files, and running them."""
