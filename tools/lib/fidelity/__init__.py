"""How close Offstage comes to other renderers. tools/fidelity runs it."""
