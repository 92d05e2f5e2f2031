"""How close high quality comes to Blender's Cycles. tools/cycles runs it."""
