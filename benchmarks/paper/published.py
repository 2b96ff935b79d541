"""The figures of Li and Lu (2019). Each pair is target F1 and targeted-sentiment F1."""

CORPORA = {
    "tweets/en": (3288, 707, 275, 2306),
    "tweets/es": (6658, 1555, 1007, 4096),
    "semeval16-coll/en-train": (1743, 1236, 438, 69),
    "semeval16-coll/en-test": (612, 468, 114, 30),
    "semeval16-coll/nl-train": (894, 513, 287, 94),
    "semeval16-coll/nl-test": (373, 229, 120, 24),
    "semeval16-coll/ru-train": (3078, 2384, 475, 219),
    "semeval16-coll/ru-test": (952, 654, 203, 95),
}
"""Tables 1a and 6: targets, and the positive, negative and neutral ones."""
LENGTHS = {"tweets/en": (1910, 1032, 232, 114), "tweets/es": (4201, 1794, 417, 246)}
TARGETS_A_SENTENCE = {"tweets/en": (1692, 465, 135, 58), "tweets/es": (3855, 903, 221, 69)}

TWEETS = {
    "ei": {"en": (63.48, 45.37), "es": (71.17, 46.11)},
    "ei-": {"en": (62.54, 44.42), "es": (69.61, 45.14)},
    "e-i": {"en": (62.34, 44.11), "es": (69.44, 45.19)},
    "sa-crf": {"en": (57.53, 41.45), "es": (67.26, 42.47)},
    "ei-mlp": {"en": (60.20, 43.12), "es": (68.27, 41.98)},
    "ei-identity": {"en": (59.20, 42.24), "es": (67.77, 42.63)},
    "pipeline": {"en": (55.67, 40.06), "es": (65.76, 43.04)},
    "joint": {"en": (54.59, 39.67), "es": (65.74, 43.02)},
    "collapse": {"en": (52.58, 38.36), "es": (61.71, 40.00)},
    "bi-gru": {"en": (49.62, 37.73), "es": (58.45, 41.45)},
    "mbi-gru": {"en": (53.24, 39.81), "es": (62.95, 42.64)},
    "hbi-gru": {"en": (55.41, 41.52), "es": (64.82, 44.18)},
    "hmbi-gru": {"en": (56.98, 42.87), "es": (66.01, 45.61)},
    "ss": {"en": (56.83, 40.11), "es": (66.36, 42.75)},
    "ss-emb": {"en": (61.08, 43.55), "es": (68.45, 44.13)},
}
"""Tables 2 and 4."""

SPANISH_SUBJECTIVITY = {
    "ss-emb": (46.8, 30.2),
    "sa-crf": (44.9, 29.3),
    "ei-": (47.6, 30.2),
    "ei": (48.4, 31.5),
}
"""Table 3: F1 for subjectivity, and for non-neutral sentiment."""

RESTAURANTS = {
    "ei": {"en": (62.0, 51.6), "nl": (50.0, 34.2), "ru": (54.4, 43.4)},
    "ei-": {"en": (57.7, 48.2), "nl": (47.2, 33.7), "ru": (52.8, 38.9)},
    "sa-crf": {"en": (60.8, 51.4), "nl": (49.7, 34.0), "ru": (54.2, 43.4)},
    "ss": {"en": (46.3, 36.9), "nl": (44.6, 33.4), "ru": (20.2, 14.5)},
    "ss-emb": {"en": (57.1, 48.0), "nl": (46.8, 33.5), "ru": (35.9, 24.1)},
}
"""Table 5."""
