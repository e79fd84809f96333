"""What the experiment tries, in order. It loads nothing slow, as the command's --help lists these."""

from enum import StrEnum


class Ingredient(StrEnum):
    PLAIN = "plain"
    AT_LEAST_ONE = "at_least_one"
    TUNED_THRESHOLD = "tuned_threshold"
    F_OPTIMAL = "f_optimal"
    NEVER_EMPTY = "never_empty"
    POWER = "power"
    RECENT = "recent"
    WEIGHTS = "weights"
    SELECTION = "selection"
    VIEWS = "views"
    L1 = "l1"
    SVM = "svm"
    STACKED = "stacked"
    BLEND = "blend"
    JOINT = "joint"


TITLES = {
    Ingredient.PLAIN: "Labels above 50%",
    Ingredient.AT_LEAST_ONE: "At least one label",
    Ingredient.TUNED_THRESHOLD: "Tuned threshold",
    Ingredient.F_OPTIMAL: "Best expected F1",
    Ingredient.NEVER_EMPTY: "Never an empty set",
    Ingredient.POWER: "Power normalisation",
    Ingredient.RECENT: "Latest records only",
    Ingredient.WEIGHTS: "Latest records weigh more",
    Ingredient.SELECTION: "Feature selection",
    Ingredient.VIEWS: "Several views averaged",
    Ingredient.L1: "L1 in place of L2",
    Ingredient.SVM: "Calibrated SVM",
    Ingredient.STACKED: "SVM with stacking",
    Ingredient.BLEND: "Blend of learners",
    Ingredient.JOINT: "No independence assumed",
}
OPTIONAL = tuple(Ingredient)[tuple(Ingredient).index(Ingredient.POWER) :]
"""Those that take training, and so can be left out to save time."""
