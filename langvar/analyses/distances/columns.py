"""The measures and tables of this analysis."""

from langvar.analyses.declarations import PAIR, PairMeasure, Table, meanings

DIVERGENCE = PairMeasure(
    name="divergence",
    table="distances",
    button="Corrected",
    title="Divergence",
    meaning="Divergence: the squared Global Anchor distance between samples of equal size, less "
    "what two halves of one slice show. Zero means no difference.",
    place=10,
    judged_by=("noise", "chance"),
)
ANCHOR = PairMeasure(
    name="anchor",
    table="distances",
    button="Raw",
    title="Anchor distance",
    meaning="The Global Anchor distance as published. It includes the noise of training, so it "
    "is never zero, and it grows with a gap in size.",
    place=20,
)
PROCRUSTES = PairMeasure(
    name="procrustes",
    table="distances",
    button="Procrustes",
    title="Procrustes distance",
    meaning="The distance that is left when one slice's vectors are rotated onto the other's. It "
    "includes the noise of training.",
    place=21,
)
JSD = PairMeasure(
    name="jsd",
    table="distances",
    button="Frequency",
    title="Jensen-Shannon divergence",
    meaning="The Jensen-Shannon divergence of word frequencies: which words are used, not how.",
    place=90,
)

VALUES = meanings(ANCHOR, PROCRUSTES, JSD, DIVERGENCE) | {
    "noise": "What was subtracted: the squared distance between two halves of one slice.",
    "chance": "The value that divergence stays under 95% of the time when nothing differs.",
}
DISTANCES_TABLE = Table("distances", PAIR | VALUES)
CHANGES_TABLE = Table(
    "changes",
    PAIR
    | {"years": "Between the midpoints of two neighbours in time."}
    | VALUES
    | {"rate": "Divergence a year."},
)
