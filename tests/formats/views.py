"""A model as FRONT sees it: 16 pixels a metre, from z = 5."""

from samples import FRONT


def front(client, model, camera=FRONT, **fields):
    item = {"model": model, "material": {"unlit": True}, **fields}
    outputs = ["color", "depth", "normal", "id"]
    return client.render([item], camera=camera, look={"tonemap": "none"}, outputs=outputs, id_mode="per_node")


def boxes(frame):
    """Each node's name with its left, top, width and height."""
    return sorted((entry.node_name, entry.box) for entry in frame.ids if entry.pixels)


def rgb(frame, x, y):
    return tuple(frame.color[y, x, :3].tolist())
