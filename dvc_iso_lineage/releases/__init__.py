"""Write and check the bags that hand a result over."""
