"""The shapes, textures and scenes of the example models. Lengths are metres and angles degrees, with +Y up."""
