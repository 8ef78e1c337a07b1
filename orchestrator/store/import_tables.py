"""The tables of figures that other tools measured."""
