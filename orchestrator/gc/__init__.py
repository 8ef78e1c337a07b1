"""`paddock gc`: what the stores need, and the removal of the rest."""
