"""The CASE expressions of a file of SQL, as rules."""

from logictree.formats.outputs import loading, picked_outputs
from logictree.formats.sql.case import Case
from logictree.formats.sql.script import parsed_script
from logictree.formats.sql.selects import outputs_in
from logictree.model.rules import RuleSet
from logictree.model.values import name_text, some_of
from logictree.runtime.errors import ModelError
from logictree.runtime.files import decoded
from logictree.runtime.phrases import Option, Phrase


def read_sql(content: bytes, source: str, target: str | None = None) -> list[RuleSet]:
    """The rules of each column that holds a CASE, or of just the one named `target`."""
    text = decoded(content, source)
    with loading(source):
        script = parsed_script(text)
        outputs = outputs_in(script)
        names = list(outputs)
        first, *others = [name.rstrip("_") for name in names]
        if target is None and first == "prediction" and set(others) <= {"probability", "rule"}:
            target = names[0]  # The others are those that `to_sql` can add.
        models: dict[str, RuleSet] = {}
        faults = []
        for name in (names[at] for at in picked_outputs(names, target)):
            try:
                models[name] = Case(script, name, outputs[name]).rules()
            except ModelError as error:
                faults.append(error)
        if faults and models:
            readable = some_of(list(map(name_text, models)), 20)
            remedy = Phrase(
                "To load another column, name it with {}: {}.", Option("target"), readable
            )
            raise ModelError(faults[0].cause, remedy)
        if faults:
            raise faults[0]
        return list(models.values())
