"""A column that is kept and exported, but never asked. Notes and calculations are of this kind too."""

from taskorder.forms.kinds.text import TextKind


class IgnoredKind(TextKind):
    is_askable = False
