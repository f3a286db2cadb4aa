"""The measures and tables of this analysis."""

from langvar.analyses.declarations import PAIR, PairMeasure, Table, WordMeasure, meanings

JACCARD = WordMeasure(
    name="jaccard_distance",
    title="Jaccard",
    meaning="Jaccard compares a term's nearest words between slices.",
    digits=3,
    scores=lambda run: run.table("terms").set_index("term")["jaccard_distance"],
)
COSINE = WordMeasure(
    name="cosine_distance",
    title="Cosine",
    meaning="Cosine compares its vectors, where one model has all the slices.",
    digits=3,
    scores=lambda run: run.table("terms").set_index("term")["cosine_distance"],
)
MEAN_JACCARD = PairMeasure(
    name="jaccard_distance",
    table="fields",
    button="Term neighbours",
    title="Mean Jaccard distance",
    meaning="The mean Jaccard distance between a term's nearest words in the two slices: 0 if "
    "they are the same, 1 if none is shared.",
    place=30,
)
FIELD_DISTANCE = PairMeasure(
    name="field_distance",
    table="fields",
    button="FieldDis",
    title="Scaled FieldDis",
    meaning="How unlike the two slices' terms are, weighted by frequency. It is made symmetric, "
    "and scaled so that a slice's distance to itself is 0.",
    place=31,
)
MEAN_COSINE = PairMeasure(
    name="cosine_distance",
    table="fields",
    button="Term vectors",
    title="Mean cosine distance",
    meaning="The mean cosine distance between a term's vectors in the two slices.",
    place=32,
)

_TERM = {"term": "As the tokenizer spells it."}
_COUNTS = {"count_a": "Its uses in the sample of a.", "count_b": "Its uses in the sample of b."}
TABLES = (
    Table(
        "terms",
        {
            **_TERM,
            **meanings(JACCARD, COSINE),
            "q": "The false discovery rate at which it varies by more than chance.",
            "a": "The earlier slice of the pair in which it differs most.",
            "b": "The later one.",
            "highest": "Its distance in that pair.",
            **_COUNTS,
            "pairs": "The pairs of slices that it was measured in.",
            "nearest_a": "Its nearest words in a.",
            "nearest_b": "Its nearest words in b.",
        },
    ),
    Table(
        "fields",
        {
            **PAIR,
            "field_dis_ab": "FieldDis from a to b, as the paper prints it.",
            "field_dis_ba": "The same from b to a.",
            **meanings(FIELD_DISTANCE, MEAN_JACCARD, MEAN_COSINE),
            "terms": "The terms that both use often enough.",
        },
    ),
    Table(
        "term_pairs",
        {
            **_TERM,
            **PAIR,
            **meanings(JACCARD, COSINE),
            **_COUNTS,
            "p": "How often the controls' terms of like frequency differ as much.",
        },
    ),
    Table(
        "term_slices",
        {
            **_TERM,
            "slice": "A slice that has a vector for it.",
            "count": "Its uses in the sample of that slice.",
            "nearest": "Its nearest words there.",
            "x": "On the first principal component of all the terms' vectors.",
            "y": "On the second.",
        },
    ),
)
