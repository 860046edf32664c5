"""This folder goes on the PYTHONPATH of a stage's command, so it must hold nothing else."""
