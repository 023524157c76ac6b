"""Draw the pictures of docs/gallery. Run `python examples/gallery.py [FOLDER]`."""

import random
import sys
from pathlib import Path

import logictree as lt

EXAMPLES = Path(__file__).parent
RESTAURANT = EXAMPLES / "restaurant.csv"
SHIPPING = """
attribute zone: {domestic, europe, overseas}
attribute total: number from 0
attribute member: boolean
target shipping: {free, standard, surcharge}

if zone = domestic and (member or total >= 50) then free
if zone = europe and member and total >= 120 then free
if zone = overseas and not member then surcharge
else standard
"""
MORTGAGE = """
let dti = debt / income
target offer: {decline < insure < approve}

if score < 620 or dti > 0.45 then decline
else if loan > 0.8 * price then
  if first_home then insure else decline
else approve
"""
TUTORIAL = """
target decision: {accept, reject}

if age < 18 then reject
else if guarantor = no and income <= 47000 and age <= 41.5 then reject
else if guarantor = no and income <= 30500 then reject
else accept
"""
SCORE = """
if fever and (cough or rash or ache) or cough and (rash or ache) or rash and ache then test
else wait
"""


def apples(count: int = 600) -> list[dict[str, object]]:
    """Invented apples, graded by size and blemishes and priced by weight, with some noise."""
    rng, rows = random.Random(1), []
    for _ in range(count):
        variety = rng.choice(["Braeburn", "Cox", "Fuji", "Gala"])
        diameter = rng.gauss(66 if variety == "Cox" else 73, 7)
        blemished = rng.gammavariate(2, 3)
        if blemished + rng.gauss(0, 1) > 10:
            grade = "juice"
        elif diameter + rng.gauss(0, 2) > 70 and variety in ("Braeburn", "Fuji"):
            grade = "premium"
        else:
            grade = "standard"
        cents = diameter**3 / 9000 * {"juice": 0.4, "standard": 1, "premium": 1.4}[grade]
        measures = {"diameter (mm)": round(diameter), "blemished (%)": round(blemished, 1)}
        rows.append({"variety": variety, **measures, "grade": grade, "cents": round(cents, 1)})
    return rows


def draw_gallery(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    restaurant = lt.learn(RESTAURANT)
    lt.draw(restaurant, folder / "restaurant.svg")
    row = {"Patrons": "Full", "Hungry": "Yes", "Type": "Italian"}
    lt.draw(restaurant, folder / "highlight.svg", direction="right", highlight=row)
    lt.draw(lt.parse(SHIPPING), folder / "rules.svg", title="Who pays for shipping")
    lt.draw(lt.parse_rules(SCORE), folder / "shared.svg", share=True, title="Any two of four signs")
    lt.draw(lt.parse_rules(MORTGAGE), folder / "written.svg", title="Who gets a mortgage")
    lt.draw(lt.parse_rules(TUTORIAL), folder / "tutorial.svg", as_written=True)

    rows = apples()
    grading = {"target": "grade", "ignore": ["cents"], "splits": "binary", "prune": "none"}
    lt.draw(lt.learn(rows, max_leaves=4, **grading), folder / "charts.svg", data=rows)
    lt.draw(lt.learn(rows, **grading), folder / "folded.svg", depth=3)
    prices = lt.learn(rows, "cents", ignore=["grade"], splits="binary", prune="none", max_leaves=9)
    lt.draw(prices, folder / "regression.svg", title="Price of an apple")


if __name__ == "__main__":
    draw_gallery(Path(sys.argv[1]) if len(sys.argv) > 1 else EXAMPLES.parent / "docs" / "gallery")
