"""How the readers of other formats compare with that of glTF."""
