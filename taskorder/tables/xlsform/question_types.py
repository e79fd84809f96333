"""What the type of a question means here: its kind of field, and the checks that ODK's own widget would make."""

from taskorder.forms.field import AnswerCheck, Clock
from taskorder.forms.kinds import Kind
from taskorder.tables.xlsform.sheets import Element

WHOLE = AnswerCheck(". = int(.)", "Give a whole number.")

_BY_CONTROL = {"select1": Kind.SINGLE, "select": Kind.MULTI, "trigger": Kind.SINGLE, "range": Kind.NUMBER}
_BY_DATA_TYPE = {
    **dict.fromkeys(("string", "barcode", "time", "geopoint", "geotrace", "geoshape"), Kind.TEXT),
    **dict.fromkeys(("int", "decimal"), Kind.NUMBER),
    **dict.fromkeys(("date", "dateTime"), Kind.DATE),
}
_CONVERSIONS = {"int": "int", "integer": "int", "boolean": "boolean", "date": "date"}
_LATITUDE = r"-?(90(\.0*)?|[0-8]?\d(\.\d*)?)"
_LONGITUDE = r"-?(180(\.0*)?|(1[0-7]\d|0?\d?\d)(\.\d*)?)"
_POINT = rf"{_LATITUDE} +{_LONGITUDE}( +-?[\d.Ee-]+){{0,2}}"
_FORMATS = {
    "time": (r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?", "Give a time, such as 14:30."),
    "geopoint": (_POINT, "Give the latitude and the longitude, such as -1.29 36.82."),
    "geotrace": (
        rf"{_POINT}( *; *{_POINT})+;?",
        "Give two points or more, each as latitude and longitude, such as -1.29 36.82; -1.3 36.8.",
    ),
    "geoshape": (
        rf"{_POINT}( *; *{_POINT}){{2,}};?",
        "Give three points or more, each as latitude and longitude, such as -1.29 36.82; -1.3 36.8; -1.2 36.7.",
    ),
}


def kind_of(element: Element) -> Kind | None:
    """Return None for a type that is not supported."""
    control, bind = _described(element, "control"), _described(element, "bind")
    if element["type"] == "select one external":
        return Kind.SINGLE
    if element["type"] in ("calculate", "hidden") or is_note(element) or clock_of(element):
        return Kind.IGNORED
    if control.get("tag") == "upload":
        return Kind.DOCUMENT if control["mediatype"].startswith(("image", "application")) else None
    if control.get("tag") == "input":
        return _BY_DATA_TYPE.get(bind["type"])
    return _BY_CONTROL.get(control.get("tag", ""))


def is_note(element: Element) -> bool:
    return "readonly" in _described(element, "bind")


def is_acknowledgement(element: Element) -> bool:
    return _described(element, "control").get("tag") == "trigger"


def is_location(element: Element) -> bool:
    return _data_type(element).startswith("geo")


def clock_of(element: Element) -> Clock | None:
    return next((clock for clock in Clock if clock == _described(element, "bind").get("jr:preloadParams")), None)


def converted(element: Element, calculation: str) -> str:
    """Make a calculation give what its question's type holds."""
    conversion = _CONVERSIONS.get(_data_type(element))
    return f"{conversion}({calculation})" if conversion and calculation else calculation


def checks_of(element: Element) -> tuple[AnswerCheck, ...]:
    if element["type"] == "range":
        start, end, step = (element["parameters"][key] for key in ("start", "end", "step"))
        low, high = sorted((start, end), key=float)
        steps = f"round((. - {start}) div {step}, 6)"
        test = f". >= {low} and . <= {high} and {steps} = int({steps})"
        return (AnswerCheck(test, f"Give a number from {low} to {high}, in steps of {step.lstrip('-')}."),)
    checks = [WHOLE] if _data_type(element) == "int" else []
    if _data_type(element) in _FORMATS:
        pattern, message = _FORMATS[_data_type(element)]
        checks.append(AnswerCheck(f"regex(., '{pattern}')", message))
    if "constraint" in (bind := _described(element, "bind")) and "constraint" not in element.get("bind", {}):
        checks.append(AnswerCheck(bind["constraint"]))
    return tuple(checks)


def _data_type(element: Element) -> str:
    return str(element.get("bind", {}).get("type") or _described(element, "bind").get("type", ""))


def _described(element: Element, part: str) -> dict[str, str]:
    """Look a type up in pyxform's table, which has all of its older names too."""
    from pyxform.question_type_dictionary import QUESTION_TYPE_DICT  # slow to load

    return dict(QUESTION_TYPE_DICT.get(element["type"], {}).get(part, {}))
