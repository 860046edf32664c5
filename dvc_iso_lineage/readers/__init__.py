"""Read files, Git and the environment into the model."""
