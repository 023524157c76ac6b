"""Small PMML documents, and a scorer that follows the specification one row at a time."""

import operator
import struct
from xml.etree.ElementTree import fromstring

OPERATORS = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
}
NUMBER_X = '<DataField name="x" optype="continuous" dataType="double"/>'


def document(
    root, *, data=NUMBER_X, mining='<MiningField name="x"/>', model="", regression=False, extra=""
):
    function, kind = ("regression", "double") if regression else ("classification", "string")
    return (
        f'<PMML version="4.4"><DataDictionary>{data}<DataField name="y" dataType="{kind}"/>'
        f'</DataDictionary><TreeModel functionName="{function}" {model}><MiningSchema>{mining}'
        f'<MiningField name="y" usageType="target"/></MiningSchema>{extra}{root}</TreeModel></PMML>'
    )


def node(score, predicate="<True/>", *children, more=""):
    return f'<Node score="{score}" {more}>{predicate}{"".join(children)}</Node>'


def simple(field, name, value=None):
    given = "" if value is None else f'value="{value}"'
    return f'<SimplePredicate field="{field}" operator="{name}" {given}/>'


def compound(name, *operands):
    return f'<CompoundPredicate booleanOperator="{name}">{"".join(operands)}</CompoundPredicate>'


def scored(text, row):
    """The document's prediction, or None for a null or an invalid one."""
    root = fromstring(text)
    model, fields = (
        root.find("TreeModel"),
        {each.get("name"): each for each in root.iter("DataField")},
    )
    cells = {}
    for mining in model.iter("MiningField"):
        if (name := mining.get("name")) != "y":
            cells[name] = _prepared(row[name], fields[name], mining)
    if ... in cells.values():
        return None
    at = model.find("Node")
    while children := at.findall("Node"):
        for child in children:
            truth = _truth(child[0], cells, fields)
            strategy = model.get("missingValueStrategy", "none")
            if truth is None and strategy == "defaultChild":
                child, truth = at.find(f"Node[@id='{at.get('defaultChild')}']"), True
            elif truth is None and strategy != "none":
                return at.get("score") if strategy == "lastPrediction" else None
            if truth:
                at = child
                break
        else:
            return (
                at.get("score")
                if model.get("noTrueChildStrategy") == "returnLastPrediction"
                else None
            )
    return at.get("score")


def _typed(value, field):
    if field.get("dataType") == "float":
        return struct.unpack("f", struct.pack("f", float(value)))[0]
    return value if field.get("dataType") == "string" else float(value)


def _prepared(cell, field, mining):
    """The value that predicates see: None if it is missing, and ... if it is invalid."""
    listed = {
        _typed(each.get("value"), field): each.get("property") for each in field.iter("Value")
    }
    cell = (
        None
        if cell is None or listed.get(_typed(cell, field)) == "missing"
        else _typed(cell, field)
    )
    if cell is not None:
        valid = cell in listed or None not in listed.values()
        if (interval := field.find("Interval")) is not None:
            valid = (
                _typed(interval.get("leftMargin"), field)
                <= cell
                < _typed(interval.get("rightMargin"), field)
            )
        if not valid:
            treatment = mining.get("invalidValueTreatment", "returnInvalid")
            if treatment == "asValue":
                return _typed(mining.get("invalidValueReplacement"), field)
            cell = {"returnInvalid": ..., "asIs": cell, "asMissing": None}[treatment]
        elif mining.get("outliers"):
            clipped = min(max(cell, float(mining.get("lowValue"))), float(mining.get("highValue")))
            cell = (
                clipped if clipped == cell or mining.get("outliers") == "asExtremeValues" else None
            )
    if cell is None and mining.get("missingValueReplacement"):
        return _typed(mining.get("missingValueReplacement"), field)
    return cell


def _truth(predicate, cells, fields):
    name = predicate.get("operator") or predicate.get("booleanOperator")
    if predicate.tag in ("True", "False"):
        return predicate.tag == "True"
    if predicate.tag == "CompoundPredicate":
        truths = [_truth(part, cells, fields) for part in predicate]
        known = [truth for truth in truths if truth is not None]
        if name == "surrogate":
            return known[0] if known else None
        if name == "and" and False in known:
            return False
        if name == "or" and True in known:
            return True
        if None in truths:
            return None
        return {"and": True, "or": False, "xor": sum(known) % 2 == 1}[name]
    cell, field = cells[predicate.get("field")], fields[predicate.get("field")]
    if name in ("isMissing", "isNotMissing"):
        return (cell is None) == (name == "isMissing")
    if cell is None:
        return None
    if predicate.tag == "SimpleSetPredicate":
        return (cell in [_typed(each, field) for each in predicate[0].text.split()]) == (
            name == "isIn"
        )
    return OPERATORS[name](cell, _typed(predicate.get("value"), field))


def random_predicate(rng, depth=2):
    if depth and rng.random() < 0.35:
        operands = [random_predicate(rng, depth - 1) for _ in range(rng.randint(2, 3))]
        return compound(rng.choice(["and", "or", "xor", "surrogate"]), *operands)
    field, roll = rng.choice("xzc"), rng.random()
    values = list("abe") if field == "c" else [0.1, 1, 2]
    if roll < 0.2:
        return rng.choice(
            ["<True/>", "<False/>", simple(field, "isMissing"), simple(field, "isNotMissing")]
        )
    if roll < 0.4:
        array = f"<Array>{' '.join(map(str, rng.sample(values, 2)))}</Array>"
        name = rng.choice(["isIn", "isNotIn"])
        opening = f'<SimpleSetPredicate field="{field}" booleanOperator="{name}">'
        return f"{opening}{array}</SimpleSetPredicate>"
    return simple(
        field, rng.choice(list(OPERATORS)[: 2 if field == "c" else 6]), rng.choice(values)
    )


def random_node(rng, predicate, index, depth):
    count = rng.choice([0, 1, 2, 2, 3]) if depth else 0
    children = [random_node(rng, random_predicate(rng), at, depth - 1) for at in range(count)]
    more = f'id="{index}" defaultChild="{rng.randrange(count or 1)}"'
    return node(rng.choice("pqr"), predicate, *children, more=more)


def random_document(rng):
    data = mining = ""
    for name, kind in [("x", rng.choice(["double", "float"])), ("z", "integer"), ("c", "string")]:
        stand_in, options = ("a" if name == "c" else 1), []
        if name == "c":
            parts = [
                '<Value value="a"/><Value value="b"/>',
                '<Value value="d" property="missing"/>',
            ]
        else:
            parts = ['<Interval closure="closedOpen" leftMargin="0" rightMargin="3"/>']
            parts.append('<Value value="0" property="missing"/>')
            outliers = rng.choice(["asExtremeValues", "asMissingValues"])
            options.append(f'outliers="{outliers}" lowValue="1" highValue="1"')
        optype = "categorical" if name == "c" else "continuous"
        domain = "".join(part for part in parts if rng.random() < 0.5)
        data += f'<DataField name="{name}" optype="{optype}" dataType="{kind}">{domain}</DataField>'
        options.append(f'missingValueReplacement="{stand_in}"')
        options = [option for option in options if rng.random() < 0.25]
        treatment = rng.choice(["returnInvalid", "asIs", "asMissing", "asValue"])
        options.append(f'invalidValueTreatment="{treatment}" invalidValueReplacement="{stand_in}"')
        mining += f'<MiningField name="{name}" {" ".join(options)}/>'
    on_missing = rng.choice(["none", "lastPrediction", "nullPrediction", "defaultChild"])
    on_no_child = rng.choice(["returnNullPrediction", "returnLastPrediction"])
    model = f'missingValueStrategy="{on_missing}" noTrueChildStrategy="{on_no_child}"'
    return document(random_node(rng, "<True/>", 0, 3), data=data, mining=mining, model=model)
