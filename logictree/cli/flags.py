"""How the command spells the options that errors, notes and reports name."""

import shlex

from logictree.runtime.phrases import Option

# Any other flag is its keyword with hyphens.
_FLAGS = {"outcome": "--for", "to_dict()": "--json"}


def flag_text(option: Option) -> str:
    """The flag that gives an option, as it is typed.

    >>> flag_text(Option("max_depth")), flag_text(Option("header", False))
    ('--max-depth', '--no-header')
    >>> flag_text(Option("ignore", ["loan no", "id"]))
    "--ignore 'loan no,id'"
    """
    flag, value = _FLAGS.get(option.name, "--" + option.name.replace("_", "-")), option.value
    if option.name == "proba" and isinstance(value, str):
        flag = "--proba-of"
    if value is None or value is True:
        return flag
    if value is False:
        return "--no-" + flag.removeprefix("--")
    words = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"{flag} {shlex.quote(words)}"
