"""How people start llama-server, read as llama.cpp would read it. Nothing is ever run."""
