"""Send records and events over the network, and read the events of other systems."""
