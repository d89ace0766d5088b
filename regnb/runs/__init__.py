"""Running notebooks: their parameters, their tables, and sweeps over them."""
