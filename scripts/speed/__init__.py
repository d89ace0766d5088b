"""The parts of benchmark-speed.py: the jobs, their meter, and the plain loop."""
