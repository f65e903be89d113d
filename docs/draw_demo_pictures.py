"""Draws the demo corpus's pictures: `python docs/draw_demo_pictures.py`. Needs Pillow."""

import json
import math

from PIL import Image, ImageDraw, ImageFont

from mcgraph.demo import FOLDER

WIDTH = 1200  # drawn at four times the saved size, which smooths the edges
WHITE, BLACK, RED, BLUE, YELLOW = "#ffffff", "#111111", "#d21f2b", "#1747a6", "#ffd520"


def canvas(colour, ratio=1.0):
    picture = Image.new("RGB", (WIDTH, round(WIDTH * ratio)), colour)
    return picture, ImageDraw.Draw(picture)


def ring(x, y, radius, corners):
    """The corners of a regular polygon, clockwise from the top."""
    angles = (math.tau * corner / corners for corner in range(corners))
    return [(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles]


def bands(*colours, upright=False, ratio=2 / 3):
    picture, pen = canvas(WHITE, ratio)
    for index, colour in enumerate(colours):
        start = index / len(colours)
        corner = (start * WIDTH, 0) if upright else (0, start * picture.height)
        pen.rectangle([corner, picture.size], colour)
    return picture


def nordic_cross(field, crosses, width, height, upright_at):
    """`crosses` maps colours to thicknesses, widest first, in the units of `width` and `height`."""
    picture, pen = canvas(field, height / width)
    unit = WIDTH / width
    x, y = upright_at * unit, picture.height / 2
    for colour, thickness in crosses.items():
        pen.line([x, 0, x, picture.height], colour, round(thickness * unit))
        pen.line([0, y, WIDTH, y], colour, round(thickness * unit))
    return picture


def disc(field, colour, ratio, x, radius):
    picture, pen = canvas(field, ratio)
    pen.circle((x * WIDTH, picture.height / 2), radius * WIDTH, colour)
    return picture


def painted(picture, colour, *polygons):
    for polygon in polygons:
        ImageDraw.Draw(picture).polygon(polygon, colour)
    return picture


def box(x, y, width, height):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def lone_star(panel_height, radius):
    outer, inner = (ring(200, panel_height / 2, reach, 10) for reach in (radius, 0.382 * radius))
    star = [(inner if corner % 2 else outer)[corner] for corner in range(10)]
    return painted(painted(bands(WHITE, RED), "#0b2f7d", box(0, 0, 400, panel_height)), WHITE, star)


def carbon_ring(double_bonds):
    picture, pen = canvas(WHITE)
    outer, inner = ring(600, 600, 440, 6), ring(600, 600, 350, 6)
    pen.line(outer + outer[:2], BLACK, 24, joint="curve")
    for bond in range(double_bonds):
        pen.line(inner[2 * bond : 2 * bond + 2], BLACK, 24)
    return picture


def methane():
    picture, pen = canvas(WHITE)
    font = ImageFont.load_default(230)
    pen.text((600, 600), "C", BLACK, font, anchor="mm")
    for start, end, atom in zip(*(ring(600, 600, reach, 4) for reach in (130, 300, 430)), strict=True):
        pen.line([start, end], BLACK, 20)
        pen.text(atom, "H", BLACK, font, anchor="mm")
    return picture


def solid(faces, hidden_edges):
    picture, pen = canvas(WHITE)
    for face, colour in zip(faces, ["#cfe3f7", "#8db8e4", "#a9cbee", "#6c9fd4"], strict=False):
        pen.polygon(face, colour)
    for edge in hidden_edges:
        pen.line(edge, "#5d86b3", 6)
    for face in faces:
        pen.line(face + face[:2], BLACK, 14, joint="curve")
    return picture


def octahedron():
    top, bottom = (600, 110), (600, 1090)
    left, front, right, back = (130, 640), (760, 730), (1070, 560), (440, 470)
    faces = [[apex, side, front] for apex in (top, bottom) for side in (left, right)]
    return solid(faces, [[back, corner] for corner in (top, bottom, left, right)])


def tetrahedron():
    top, left, front, right = (610, 150), (130, 880), (780, 1050), (1060, 720)
    return solid([[top, left, front], [top, right, front]], [[left, right]])


def big_dipper():
    # Right ascension and declination in degrees, from the tip of the handle round the bowl.
    stars = [(206.9, 49.3), (201.0, 54.9), (193.5, 56.0), (183.9, 57.0), (178.5, 53.7), (165.5, 56.4)]
    stars.append((165.9, 61.8))
    picture, pen = canvas("#0d1633", 2 / 3)
    points = []
    for ascension, declination in stars:
        angle, from_pole = math.radians(ascension - 186), 38 * (90 - declination)
        points.append((635 - from_pole * math.sin(angle), from_pole * math.cos(angle) - 850))
    pen.line([*points, points[3]], "#5f74b0", 6)
    for point in points:
        pen.circle(point, 18, WHITE)
    return picture


PICTURES = {
    "Chart of the Big Dipper": big_dipper(),
    "Flag of Bangladesh": disc("#006a4e", "#f42a41", 3 / 5, 0.45, 0.2),
    "Flag of Chile": lone_star(400, 100),
    "Flag of Denmark": nordic_cross("#c8102e", {WHITE: 4}, 37, 28, 14),
    "Flag of Estonia": bands("#0072ce", BLACK, WHITE, ratio=7 / 11),
    "Flag of Finland": nordic_cross(WHITE, {"#002f6c": 3}, 18, 11, 6.5),
    "Flag of France": bands("#002654", WHITE, "#ce1126", upright=True),
    "Flag of Iceland": nordic_cross("#02529c", {WHITE: 4, "#dc1e35": 2}, 25, 18, 9),
    "Flag of Indonesia": bands("#f01c24", WHITE),
    "Flag of Ireland": bands("#169b62", WHITE, "#ff883e", upright=True, ratio=1 / 2),
    "Flag of Italy": bands("#009246", WHITE, "#ce2b37", upright=True),
    "Flag of Japan": disc(WHITE, "#bc002d", 2 / 3, 0.5, 0.2),
    "Flag of Norway": nordic_cross("#ba0c2f", {WHITE: 4, "#00205b": 2}, 22, 16, 8),
    "Flag of Palau": disc("#0099ff", "#ffff00", 5 / 8, 0.4375, 0.1875),
    "Flag of Poland": bands(WHITE, "#dc143c", ratio=5 / 8),
    "Flag of Sweden": nordic_cross("#006aa7", {"#fecc02": 2}, 16, 10, 6),
    "Flag of Switzerland": painted(canvas(RED)[0], WHITE, box(225, 488, 750, 225), box(488, 225, 225, 750)),
    "Flag of Texas": lone_star(800, 150),
    "Flag of Ukraine": bands("#0057b7", "#ffd700"),
    "Flag of the Czech Republic": painted(bands(WHITE, RED), "#11457e", [(0, 0), (600, 400), (0, 800)]),
    "Regular octahedron": octahedron(),
    "Regular tetrahedron": tetrahedron(),
    "Signal flag Charlie": bands(BLUE, WHITE, RED, WHITE, BLUE, ratio=1),
    "Signal flag November": painted(
        canvas(WHITE)[0],
        BLUE,
        *(box(300 * x, 300 * y, 300, 300) for x in range(4) for y in range(4) if (x + y) % 2 == 0),
    ),
    "Signal flag Oscar": painted(canvas(YELLOW)[0], RED, [(0, 0), (WIDTH, 0), (WIDTH, WIDTH)]),
    "Structure of benzene": carbon_ring(double_bonds=3),
    "Structure of cyclohexane": carbon_ring(double_bonds=0),
    "Structure of methane": methane(),
}

if __name__ == "__main__":
    (FOLDER / "images").mkdir(exist_ok=True)
    for item in map(json.loads, (FOLDER / "corpus.jsonl").read_bytes().splitlines()):
        if "image" in item:
            small = PICTURES[item["title"]].reduce(4)
            # A white band needs an edge on a white page.
            ImageDraw.Draw(small).rectangle([0, 0, small.width - 1, small.height - 1], outline="#b0b0b0")
            small.quantize(64).save(FOLDER / item["image"], optimize=True)
