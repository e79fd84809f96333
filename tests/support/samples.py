"""Small generated tables with known structure."""

import csv
import random

MARKUP = ["*URGENT*", "__init__", ":x:", "<b>x</b>", "![a](b)"]
SYSTEMS = {"Pump": ["Seal, shaft", "Impeller"], "Valve": ["Stem", "Gasket"], "Motor": ["Bearing", "Rotor"]}
SYMPTOMS = ["leak", "noise", "heat", "smoke"]
FILLER = "found seen during shift morning night round check near unit again today crew reports minor".split()  # noqa: SIM905


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def repairs(count=400, seed=0):
    """The text names the system and the symptoms. The part gives away the crew, and nothing else does."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        system, symptoms = rng.choice(list(SYSTEMS)), rng.sample(SYMPTOMS, rng.choice([0, 1, 1, 2]))
        which = rng.randrange(2)
        words = [system.lower(), *symptoms, *rng.sample(FILLER, 4)]
        rows.append(
            {
                "report": " ".join(rng.sample(words, len(words))),
                "system": system,
                "part": SYSTEMS[system][which],
                "symptoms": "|".join(symptoms),
                "crew": ["Red", "Blue"][which],
            }
        )
    return rows


def awkward(count=1500):
    """Repairs, with a field of digits, one of 500 codes, one of look-alikes and one of markup."""
    rng = random.Random(1)
    return [
        {
            "report": row["report"],
            "system": row["system"],
            "symptoms": row["symptoms"],
            "engines": rng.choices("2314", [6, 2, 1, 1])[0],
            "codes": f"P-{1000 + number % 500}" + ("|P-1000" if number % 10 == 1 else ""),
            "language": rng.choices(["C++", "C#", "C", "Café", "Perl"], [9, 5, 2, 1, 1])[0],
            "<i>*flag*</i>": "|".join(rng.sample(MARKUP, 2)),
        }
        for number, row in enumerate(repairs(count))
    ]


def walk(assistant, known, truth, **options):
    """Fill a record with its true values. Returns each step that was shown."""
    entry, steps = assistant.start(known, **options), []
    while (step := entry.next()) is not None:
        steps.append(step)
        entry.answer(step.field, truth[step.field])
    return steps


BODY_PARTS = """code,label,definition,synonyms,parent
1,Head,,,
11,Skull,The bones of the head,cranium,1
12,Eye,,,1
5,Lower limbs,,,
51,Leg,,,5
511,Upper thigh,From the hip to the knee,femur|quadriceps,51
512,Knee,,kneecap,51
52,Ankle,,,5
"""
INJURIES = "report,part\n" + "hit on the head by a pipe,11\ntwisted an ankle on the stairs,52\ncut a hand,44\n" * 4
