"""Writes the game's models and pictures. Run it from the project's folder: python3 art/models.py"""

import json
import math
import random
import struct
import zlib
from pathlib import Path

STONE, DARK_STONE, WOOD, IRON, GOLD = 0xD8D2C4, 0x9A948C, 0x8A5A33, 0x3C4048, 0xFFC533
random.seed(7)


def linear(color, shade=1.0):
    return [min(1.0, ((color >> shift & 255) / 255) ** 2.2 * shade) for shift in (16, 8, 0)]


class Part:
    """Flat-shaded triangles with a colour each: one node of a model. -Z is forward."""

    def __init__(self, name="body", at=(0, 0, 0), glow=None):
        self.name, self.at, self.glow, self.corners = name, at, glow, []

    def face(self, points, color, mottle=0.05):
        shade = linear(color, 1 + random.uniform(-mottle, mottle))
        for second, third in zip(points[1:], points[2:]):
            if len({points[0], second, third}) == 3:
                self.corners += [(point, shade) for point in (points[0], second, third)]

    def loft(self, rings, colors):
        """Joins rings from the bottom up. Each runs anticlockwise, seen from above."""
        for below, above, color in zip(rings, rings[1:], colors):
            for a in range(len(below)):
                b = (a + 1) % len(below)
                self.face([below[a], below[b], above[b], above[a]], color)

    def lathe(self, profile, color, at=(0, 0, 0), sides=8, forward=False, stretch=(1, 1)):
        """Turns (radius, height) pairs about Y, or with `forward` about -Z."""

        def point(radius, height, side):
            angle = (side + 0.5) / sides * math.tau
            x, z = radius * math.sin(angle) * stretch[0], radius * math.cos(angle) * stretch[1]
            place = (x, z, -height) if forward else (x, height, z)
            return tuple(round(a + b, 4) for a, b in zip(place, at))

        closed = [(0, profile[0][1]), *profile, (0, profile[-1][1])]
        rings = [[point(*step, side) for side in range(sides)] for step in closed]
        self.loft(rings, [color] * len(rings))
        return self

    def box(self, size, color, at):
        """A box that stands on `at`."""
        corner = math.sqrt(0.5)
        return self.lathe([(corner, 0), (corner, size[1])], color, at, 4, stretch=size[::2])

    def ball(self, radius, color, at=(0, 0, 0), squash=1.0, sides=8):
        angles = [step / 5 * math.pi for step in range(6)]
        profile = [(radius * math.sin(a), -radius * squash * math.cos(a)) for a in angles]
        return self.lathe(profile, color, at, sides)

    def battlements(self, radius, at, count, size=0.2):
        for step in range(count):
            angle = step / count * math.tau
            place = (at[0] + radius * math.sin(angle), at[1], at[2] + radius * math.cos(angle))
            self.box((size, size, size), STONE, place)
        return self


def write(name, *parts, **clips):
    """A clip is (seconds, {part's name: (path, evenly spaced keys)})."""
    data = bytearray()
    lists = "nodes meshes materials accessors bufferViews animations".split()
    gltf = {"asset": {"version": "2.0"}, **{key: [] for key in lists}}

    def accessor(rows):
        packed = b"".join(struct.pack(f"<{len(row)}f", *row) for row in rows)
        view = {"buffer": 0, "byteOffset": len(data), "byteLength": len(packed)}
        data.extend(packed)
        gltf["bufferViews"].append(view)
        gltf["accessors"].append({
            "bufferView": len(gltf["bufferViews"]) - 1, "componentType": 5126, "count": len(rows),
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[len(rows[0])],
            "min": [min(lane) for lane in zip(*rows)], "max": [max(lane) for lane in zip(*rows)],
        })
        return len(gltf["accessors"]) - 1

    for index, part in enumerate(parts):
        positions, colors = zip(*part.corners)
        attributes = {"POSITION": accessor(positions), "COLOR_0": accessor(colors)}
        gltf["meshes"].append({"primitives": [{"attributes": attributes, "material": index}]})
        gltf["nodes"].append({"name": part.name, "mesh": index, "translation": part.at})
        gltf["materials"].append({
            "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.85},
            "emissiveFactor": linear(part.glow or 0),
        })
    for clip, (seconds, tracks) in clips.items():
        samplers, channels = [], []
        for target, (path, keys) in tracks.items():
            times = [(seconds * step / (len(keys) - 1),) for step in range(len(keys))]
            node = [part.name for part in parts].index(target)
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": accessor(times), "output": accessor(keys)})
        gltf["animations"].append({"name": clip, "samplers": samplers, "channels": channels})
    gltf |= {"scene": 0, "scenes": [{"nodes": list(range(len(parts)))}], "buffers": [{"byteLength": len(data)}]}
    text = json.dumps({key: value for key, value in gltf.items() if value != []}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    Path(f"assets/models/{name}.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def turns(axis, angles):
    return "rotation", [(*(math.sin(a / 2) * lane for lane in axis), math.cos(a / 2)) for a in angles]


FULL_TURN = turns((0, 1, 0), [step / 4 * math.tau for step in range(5)])


def island():
    land, sides = Part(), 56
    wobble = [random.uniform(-0.02, 0.02) for _ in range(sides)]

    def ring(scale, height, rough=0.0):
        def point(side):
            angle, reach = side / sides * math.tau, scale + wobble[side] + random.uniform(-rough, rough)
            square = lambda lane: math.copysign(abs(lane) ** 0.55, lane)
            return (16 * reach * square(math.sin(angle)), height, 10 * reach * square(math.cos(angle)))

        return [point(side) for side in range(sides)]

    cliff = [ring(1.14, -1.7), ring(1.06, -1.3, 0.01), ring(1.0, -1.2), ring(1.01, -0.4, 0.008), ring(1.02, -0.3)]
    land.loft([*cliff, ring(1.0, 0)], [0xEBD9A4, 0xEBD9A4, 0x94704E, 0x5E9A45, 0x68AB4C])
    top = [[(x * share, 0, z * share) for x, _, z in ring(1.0, 0)] for share in (1, 0)]
    for side in range(sides):
        land.face([top[0][side], top[0][(side + 1) % sides], top[1][0]], 0x74B855, 0)
    write("island", land)
    meadow = Part()
    for _ in range(150):
        at = (random.uniform(-14, 14), 0, random.uniform(-8.3, 8.3))
        color = random.choice([0x8CCB62, 0x8CCB62, 0x5FA548, 0x5FA548, 0xFFFFFF, 0xFFD94A])
        meadow.lathe([(0.1, 0), (0, 0.06)], color, at, 5)
    write("meadow", meadow)


def scenery():
    pine = Part().lathe([(0.14, 0), (0.12, 0.5)], WOOD, sides=6)
    for radius, height, color in [(0.8, 0.4, 0x2E7D4F), (0.62, 1.0, 0x379159), (0.42, 1.55, 0x43A465)]:
        pine.lathe([(radius, height), (0, height + 1.0)], color, sides=7)
    write("pine", pine)
    oak = Part().lathe([(0.18, 0), (0.12, 0.9)], WOOD, sides=6)
    write("oak", oak.ball(0.75, 0xE8A33D, (0, 1.4, 0), 0.85, 7).ball(0.48, 0xF0BE4F, (0.45, 1.05, 0.3), sides=6))
    write("rock", Part().ball(0.55, DARK_STONE, (0, 0.15, 0), 0.8, 5).ball(0.3, 0xB0AAA0, (0.5, 0.05, 0.25), sides=5))

    keep = Part().box((2.8, 1.6, 2.8), STONE, (0, 0, 0)).box((0.1, 1.15, 1.0), 0x4A3020, (-1.4, 0, 0))
    for x in (-1.4, 1.4):
        for z in (-1.4, 1.4):
            keep.lathe([(0.6, 0), (0.5, 1.9), (0.62, 2.0), (0.62, 2.2)], STONE, (x, 0, z))
            keep.lathe([(0.74, 2.2), (0, 3.3)], 0x3B6FD4, (x, 0, z))
    keep.lathe([(0.8, 1.6), (0.7, 3.4), (0.95, 3.6), (0.95, 3.8)], STONE).battlements(0.8, (0, 3.8, 0), 8, 0.24)
    lantern = Part("lantern", (0, 4.6, 0), 0xFFB020).lathe([(0, -0.6), (0.42, 0), (0, 0.6)], GOLD, sides=5)
    write("castle", keep, lantern, shine=(5, {"lantern": FULL_TURN}))

    arch = Part().box((0.7, 0.5, 3.0), 0x5A5268, (0, 2.2, 0))
    for z in (-1.15, 1.15):
        arch.box((0.6, 2.2, 0.5), 0x6B6278, (0, 0, z)).lathe([(0.25, 2.7), (0, 3.3)], 0x40384E, (0, 0, z), 4)
    write("portal", arch, Part("rift", glow=0x9030E0).box((0.12, 2.2, 1.8), 0x7020C0, (0, 0, 0)))


def towers():
    def base(name, height, trim):
        part = Part().lathe([(0.64, 0), (0.6, 0.25)], DARK_STONE)
        part.lathe([(0.52, 0.25), (0.42, height - 0.3)], STONE)
        part.lathe([(0.42, height - 0.34), (0.6, height - 0.16), (0.6, height)], trim)
        write(name, part.battlements(0.48, (0, height, 0), 6, 0.16))

    base("archer-base", 1.5, 0x3B6FD4)
    bow = Part().box((0.2, 0.25, 0.2), IRON, (0, 0, 0)).box((0.16, 0.12, 1.0), WOOD, (0, 0.25, -0.1))
    write("archer-head", bow.box((1.1, 0.1, 0.12), 0xB5793F, (0, 0.27, -0.4)))
    write("bolt", Part().lathe([(0.04, -0.35), (0.04, 0.15), (0.1, 0.15), (0, 0.4)], 0xFFF0C8, sides=4, forward=True))

    base("cannon-base", 1.0, 0xD4503B)
    gun = Part().ball(0.36, IRON, (0, 0.28, 0))
    write("cannon-head", gun.lathe([(0.2, 0), (0.17, 0.65), (0.23, 0.67), (0.23, 0.8)], IRON, (0, 0.36, 0), forward=True))
    write("ball", Part().ball(0.18, IRON))

    base("frost-base", 1.2, 0x4FC6E0)
    crystal = Part("crystal", (0, 0.65, 0), 0x2080C0).lathe([(0, -0.5), (0.3, 0), (0, 0.55)], 0xA8ECFF, sides=5)
    write("frost-head", crystal, spin=(3, {"crystal": FULL_TURN}))
    write("flake", Part(glow=0x60C0FF).ball(0.15, 0xD0F4FF, sides=5))


def raider(name, skin, horns):
    body = Part("body", (0, 0.52, 0)).ball(0.38, skin, squash=1.05)
    feet = []
    for side, foot in ((-1, "left"), (1, "right")):
        body.ball(0.11, 0xFFFFFF, (side * 0.15, 0.12, -0.29), sides=6)
        body.ball(0.05, 0x101018, (side * 0.15, 0.12, -0.38), sides=4)
        body.lathe([(0.09, 0.25), (0, 0.25 + horns)], 0xF6ECD2, (side * 0.2, 0, 0), 5)
        feet.append(Part(foot, (side * 0.17, 0.35, 0)).box((0.17, 0.16, 0.28), 0x33283A, (0, -0.31, -0.03)))
    swing = lambda sign: turns((1, 0, 0), [0, sign * 0.8, 0, -sign * 0.8, 0])
    bob = "translation", [(0, 0.52 + lift, 0) for lift in (0.08, 0, 0.08, 0, 0.08)]
    write(name, body, *feet, walk=(0.5, {"body": bob, "left": swing(1), "right": swing(-1)}))


def picture(name, size, paint):
    """`paint` gives the colour at X and Y from -1 to 1, or None for nothing."""

    def pixel(column, row):
        spots = [((column + x) / size * 2 - 1, (row + y) / size * 2 - 1) for x in (0.25, 0.75) for y in (0.25, 0.75)]
        colors = [color for color in (paint(*spot) for spot in spots) if color is not None]
        mean = [sum(color >> shift & 255 for color in colors) // max(1, len(colors)) for shift in (16, 8, 0)]
        return bytes([*mean, len(colors) * 255 // 4])

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + b"".join(pixel(column, row) for column in range(size)) for row in range(size))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", size, size, 8, 6, 0, 0, 0))
    Path(f"assets/{name}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b""))


def coin(x, y):
    reach = math.hypot(x, y)
    return None if reach > 0.92 else 0xD9930F if reach > 0.7 or abs(x) < 0.11 and abs(y) < 0.42 else GOLD


def heart(x, y):
    x, y = x * 1.25, 0.15 - y * 1.25
    return 0xF0475A if (x * x + y * y - 1) ** 3 < x * x * y**3 else None


def icon(x, y):
    if abs(x) / 0.2 + abs(y + 0.5) / 0.3 < 1:
        return GOLD
    is_wall = abs(x) < 0.32 + (y - 0.2) * 0.1 and y > 0.2 or abs(x) < 0.45 and 0 < y <= 0.2
    if is_wall or abs(x) < 0.45 and -0.16 < y <= 0 and (x + 0.45) % 0.36 < 0.18:
        return 0x4A3020 if abs(x) < 0.12 and y > 0.65 else STONE
    return 0x3B6FD4 if math.hypot(x, y + 0.5) < 0.46 else 0x1F3C80


island()
scenery()
towers()
raider("imp", 0x9B4FD8, 0.22)
raider("runner", 0xF08A24, 0.12)
raider("brute", 0xC8323C, 0.45)
picture("coin", 64, coin)
picture("heart", 64, heart)
picture("icon", 1024, icon)
