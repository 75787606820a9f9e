"""Decides which function to call, and whether the inputs fit it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from inspect import Signature
from itertools import islice

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.folders import listed
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.values import render, shorten
from behavsel_cli.source.definitions import Definitions, definitions_of, function_named, is_demo_name
from behavsel_cli.source.syntax import parse

_SAMPLE_SIZE = 15  # Parsing every candidate would cost more than running it.
_WHOLE_PROGRAMS = "For whole programs that read standard input, add --stdin"
_Shape = tuple[int, tuple[str, ...]]  # How many positional arguments, and which keywords.


class UnfitCandidatesError(UsageError):
    """The candidates have no function that the calls fit."""


def find_entry(candidates: Sequence[Candidate], named: Collection[str] = ()) -> str:
    """The function that the candidates plainly share. `named` are those that the user's calls use."""
    programs = [candidate.program for candidate in candidates]
    hinted = {name for name in named if any(name in found.functions for found in _defining(programs, name))}
    if len(hinted) == 1 and not is_demo_name(min(hinted)):
        return min(hinted)
    sample = [found for found in _sample(programs) if _bare_names(found)]
    if not sample:
        raise UnfitCandidatesError(_why_no_function(candidates))
    votes = Counter(name for found in sample for name in _outermost(found, hinted))
    (leader, most), (_, next_most) = [*votes.most_common(2), ("", 0)][:2]
    if most * 2 > len(sample) and next_most * 3 <= most * 2:
        return leader
    raise UnfitCandidatesError(
        f"It is not clear which function to call: {listed([name for name, _ in votes.most_common()])}. "
        "Choose one with --entry NAME"
    )


def check_entry(candidates: Sequence[Candidate], entry: str) -> None:
    programs = [candidate.program for candidate in candidates]
    if any(_defining(programs, entry)):
        return
    sample = _sample(programs)
    # Source that doesn't compile here fails with its own error, or suits the interpreter that --python names.
    if not sample or any(p.code is None and f"def {_bare(entry)}(" in p.source for p in programs):
        return
    if any(found.may_have(entry) for found in sample):
        return
    from difflib import get_close_matches

    names = [name for name, _ in Counter(name for found in sample for name in found.functions).most_common()]
    choices = get_close_matches(entry, names) or names
    advice = f"Did you mean {listed(choices)}? Choose with --entry NAME" if choices else _WHOLE_PROGRAMS
    raise UnfitCandidatesError(f"No candidate defines '{entry}'. {advice}")


def parameter_names(candidates: Sequence[Candidate], entry: str) -> tuple[str, ...]:
    """The commonest names of the entry's positional parameters."""
    votes = Counter(
        _positional(found.functions[entry].signature)
        for found in _sample_defining(candidates, entry)
        if entry in found.functions
    )
    if votes:
        return votes.most_common(1)[0][0]
    imported = function_named(candidates[0].program, entry) if candidates else None
    return _positional(imported.signature) if imported else ()


def fit_inputs(inputs: Sequence[Case], candidates: Sequence[Candidate], entry: str) -> tuple[list[Case], int]:
    """The inputs to run, and how many guesses were dropped for having the wrong arguments."""
    programs = [candidate.program for candidate in candidates]

    @cache
    def fits_most(shape: _Shape) -> bool:
        sample = _sample_defining(candidates, entry)
        return 2 * sum(_takes(found, entry, shape) for found in sample) >= len(sample)

    @cache
    def fits_any(shape: _Shape) -> bool:
        taken = any(_takes(found, entry, shape) for found in _defining(programs, entry))
        return taken or not _sample_defining(candidates, entry)

    kept, dropped = [], 0
    for given in inputs:
        shape = (len(given.call.args), tuple(given.call.kwargs))
        if (fits_most if given.doubtful else fits_any)(shape):
            kept.append(given)
        elif given.doubtful:
            dropped += len(given.guesses) or 1
        else:
            raise UnfitCandidatesError(_misfit(given, entry, _sample_defining(candidates, entry)[0]))
    return kept, dropped


def _bare(entry: str) -> str:
    return entry.rpartition(".")[2]


def _defining(programs: Sequence[Program], entry: str) -> Iterator[Definitions]:
    """Lazy, since the first is nearly always enough."""
    mentioning = (program for program in dict.fromkeys(programs) if _bare(entry) in program.source)
    return (found for found in map(definitions_of, mentioning) if found.may_have(entry))


def _sample(programs: Sequence[Program]) -> list[Definitions]:
    """Spread evenly, since a folder may hold one model's programs after another's."""
    stride = math.ceil(len(programs) / _SAMPLE_SIZE)
    spread = (program for start in range(stride) for program in programs[start::stride])
    return [definitions_of(p) for p in islice((p for p in spread if p.code is not None), _SAMPLE_SIZE)]


def _sample_defining(candidates: Sequence[Candidate], entry: str) -> list[Definitions]:
    name = _bare(entry)
    sample = _sample([candidate.program for candidate in candidates if name in candidate.program.source])
    return [found for found in sample if found.may_have(entry)]


def _bare_names(found: Definitions) -> list[str]:
    return [name for name in found.functions if "." not in name and not name.startswith("__")]


def _outermost(found: Definitions, hinted: set[str]) -> list[str]:
    """The functions that could be one program's entry. Each test applies only if some name passes it."""
    names, functions = _bare_names(found), found.functions

    def narrow(passes: Callable[[str], object]) -> list[str]:
        return list(filter(passes, names)) or names

    names = narrow(lambda name: functions[name].signature.parameters)
    names = narrow(lambda name: not is_demo_name(name))
    names = narrow(lambda name: name in hinted)
    names = narrow(lambda name: not name.startswith("_"))
    helpers = {used for name in names for used in functions[name].mentions if used != name}
    return narrow(lambda name: name not in helpers)


def _why_no_function(candidates: Sequence[Candidate]) -> str:
    sample = _sample([candidate.program for candidate in candidates])
    if methods := sorted({name for found in sample for name in found.functions if ".__" not in name}):
        advice = "Choose with --entry Class, or --entry Class.method"
        return f"The candidates define only methods: {listed(methods)}. {advice}"
    if sample:
        return (
            f"The candidates define no function to call. {_WHOLE_PROGRAMS}; or give a name with --entry NAME"
        )
    first = candidates[0]
    cause = f": {first.program.unreadable or 'it does not compile'}"
    try:
        parse(first.program.source)
    except SyntaxError as error:
        cause = f":{first.program.line_in_file(error.lineno or 1)}: {error.msg}"
    return (
        f"No candidate compiles, so there is no function to call. The first is {first.path}{cause}. "
        "To run them anyway, name the function with --entry NAME"
    )


def _positional(signature: Signature) -> tuple[str, ...]:
    return tuple(p.name for p in signature.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD)


def _takes(found: Definitions, entry: str, shape: _Shape) -> bool:
    function = found.functions.get(entry)
    if function is None or function.may_take_anything or entry in found.other_names:
        return True
    count, keywords = shape
    try:
        function.signature.bind(*[None] * count, **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def _misfit(given: Case, entry: str, found: Definitions) -> str:
    signature = found.functions[entry].signature
    if not signature.parameters:
        advice = _WHOLE_PROGRAMS
    elif len(given.call.args) != 1 and not given.call.kwargs and _takes(found, entry, (1, ())):
        as_list = render(list(given.call.args), 40)
        advice = f"A list holds the arguments, so one list argument is written [{as_list}], not {as_list}"
    else:
        advice = "Give one value for each parameter; a single list argument is written [[1, 2, 3]]"
    parameters = str(signature).replace("=Ellipsis", "=...")
    call = shorten(given.call_text(entry, 60), 80)
    return f"{given.place}: {call} fits no candidate: they take {entry}{parameters}. {advice}"
