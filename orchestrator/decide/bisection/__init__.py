"""Finding the commits at which the speed or the output changed. `course.py` is the way in."""
