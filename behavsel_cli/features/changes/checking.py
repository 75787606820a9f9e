"""Compares each function that a change can reach, in a git revision and in the working tree."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from behavsel_cli.errors import NoInputsError, UsageError
from behavsel_cli.features.changes.budget import FEWEST_GENERATED, Budget
from behavsel_cli.features.changes.calls import Calls, in_pairs, leaving_defaults
from behavsel_cli.features.changes.mixed import maker_by_classes
from behavsel_cli.features.changes.options import ChangesOptions
from behavsel_cli.features.changes.reach import CONSTRUCTORS, Part, Reach, reached
from behavsel_cli.features.changes.records import Change, Changes
from behavsel_cli.features.changes.regressions import HEADING, regression_test
from behavsel_cli.features.diff.coverage import lines_run
from behavsel_cli.features.diff.diffing import GENERATED, diff
from behavsel_cli.features.diff.records import Differences, Finding, Verdict
from behavsel_cli.files import write_atomically
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.inputs.reading.folders import listed
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.sameness import Same
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.source.parameters import parameters_of
from behavsel_cli.tasks.classes import with_sequences
from behavsel_cli.tasks.loading import harness_of, ready_task
from behavsel_cli.tasks.projects.trees import Project
from behavsel_cli.tasks.projects.versions import program_at
from behavsel_cli.tasks.task import Observer, Task

_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")


class Review:
    def __init__(self, base: str, options: ChangesOptions, runner: Runner, observer: Observer) -> None:
        self._base, self._options, self._runner, self._observer = base, options, runner, observer
        project = Project(Path(options.project or "."), list(options.files().values()))
        old, new = project.revision(base), project.working_tree
        self._programs = cache(lambda path: (program_at(old, path), program_at(new, path)))
        self._reach = Reach(old, new, even_if_alike=bool(options.entry))
        self._harness = harness_of(FunctionHarness, replace(options, entry=None))
        packages = {part.module.partition(".")[0] for part in self._reach.parts.values()}
        self._calls = Calls(options, packages, self._harness, runner)
        classes = filter(None, dict.fromkeys(map(self._reach.class_of, self._reach.changed)))
        self._stale = [it for it in classes if it.old and self._reach.keeps_other_state(it)]
        self._lines_run: defaultdict[str, set[int]] = defaultdict(set)  # By file.
        self._cases = cache(self._find_cases)
        self.notices: list[str] = []

    def run(self) -> Changes:
        reach, named = self._reach, self._named()
        affected = named or reached(reach.changed)
        classes = (it for it in map(reach.class_of, affected) if it and it.old)
        self._record([*named, *(it for it in affected if it.is_function and it not in named), *classes])
        gone = filter(reach.is_gone, affected)
        rows = {it: self._uncompared(it, Verdict.DIFFERS, "it is gone") for it in gone}
        if named:
            rows |= {it: self._compare(it) for part in named if (it := self._subject(part, True))}
        else:
            self._compare_outwards(rows)
        rows = self._needed(rows, named)
        if reach.beside_the_code and not named:
            self.notices.append(
                f"Not compared, since no function names them: {listed(reach.beside_the_code)}."
            )
        if self._options.write_tests:
            self._write_tests(self._options.write_tests, rows)
        for notice in self.notices:
            self._observer.notice(notice)
        changes = [replace(row, lines_not_run=self._not_run(part, rows)) for part, row in rows.items()]
        return Changes(self._base, self._options.entry, changes, self._runner.isolation(self._harness))

    def _compare_outwards(self, rows: dict[Part, Change]) -> None:
        """From the changes to their users, as far as public functions that show no difference."""
        waiting = [(change, change) for change in self._reach.changed]
        seen = set(waiting)
        budgets = {change: Budget() for change in self._reach.changed}
        classes = []  # Sequences are slow, so a class that only uses a change is left till last.

        def urgency(pair: tuple[Part, Part]) -> tuple[bool, int, int]:
            part, change = pair
            return part is change, budgets[change].inputs, len(self._cases(part)) if part.is_function else 0

        while waiting:
            waiting.remove(pair := max(waiting, key=urgency))
            part, change = pair
            subject = self._subject(part) if part.is_changed or not part.is_private else None
            if subject and part.own_name in CONSTRUCTORS and not part.is_changed:
                classes.append((subject, budgets[change]))
            elif subject:
                rows[subject] = rows.get(subject) or self._compare(subject, budgets[change].inputs)
                budgets[change].note(rows[subject].finding, part.is_private, is_user=part is not change)
                if rows[subject].finding.verdict is Verdict.NO_DIFFERENCE_FOUND and not part.is_private:
                    continue
            users = [(user, change) for user in part.users if (user, change) not in seen]
            waiting += users
            seen.update(users)
        for kind, budget in classes:
            is_quiet = all(it.finding.verdict is not Verdict.DIFFERS for it in rows.values())
            if is_quiet and not budget.is_settled and kind not in rows:
                rows[kind] = self._compare(kind, budget.inputs)

    def _write_tests(self, path: Path, rows: dict[Part, Change]) -> None:
        tests = [HEADING]
        for part, row in rows.items():
            if row.finding.verdict is Verdict.DIFFERS:
                tests.append(regression_test(row, self._programs(part.path), self._harness, self._runner))
                if not tests[-1]:
                    self.notices.append(
                        f"{path} has no test for {row.entry}: no assert shows the difference."
                    )
        if any(tests[1:]):
            write_atomically(path, "\n\n".join(filter(None, tests)))

    def _named(self) -> list[Part]:
        """The function that `--entry` names, or the class."""
        entry = self._options.entry
        known = [it for it in self._reach.parts.values() if it.old and (it.is_function or it.old.is_class)]
        named = [it for it in known if entry in (it.entry, it.name)]
        if entry and not named:
            raise UsageError(f"{self._base} has no function or class {entry}. Write it as pkg.module:name.")
        if (given := self._options.for_one_function) and (len(named) != 1 or named[0].owner):
            raise UsageError(f"--{given[0]} is for one function, so name it: --entry pkg.module:name")
        return named

    def _subject(self, part: Part, is_named: bool = False) -> Part | None:
        """What to run for it: the function, its whole class, or nothing but its users."""
        kind = self._reach.class_of(part)
        if self._reach.is_gone(part) or (kind and not kind.new):
            return None
        only_reads = part.is_changed and part.is_function and not any(it.fields for it in part.versions)
        is_stale = kind in self._stale and not (only_reads and self._cases(part))
        by_sequences = part.own_name in CONSTRUCTORS or is_stale or not self._options.has_python
        may_override = not part.old and (
            part.own_name.endswith("__") or bool(kind and kind.versions[0].inherits)
        )
        if kind and kind.old and (by_sequences or may_override):
            return kind if is_named or not kind.is_private else None
        return part if is_named or (part.is_function and not self._reach.is_internal(part)) else None

    def _record(self, parts: list[Part]) -> None:
        """Tests that were changed with the code may run only beside the new version."""
        entries = list(dict.fromkeys(map(_recorded_as, parts)))
        for program in self._programs(parts[0].path) if parts else ():
            self._calls.record(program, entries)
            changed = [_recorded_as(it) for it in parts if it.is_changed] or entries[:1]
            if not self._calls.trouble or all(map(self._calls.found.get, changed)):
                break
        self.notices += self._calls.notices()

    def _find_cases(self, part: Part) -> list[Case]:
        stale = [it.entry for it in self._stale]
        return self._calls.of(_recorded_as(part), stale, skipped=0 if part.is_function else 1)

    def _compare(self, part: Part, generated: int = GENERATED) -> Change:
        """With so many generated inputs, unless the user gave a number."""
        options, runner, cases = self._options, self._runner, self._cases(part)
        if options.has_python and not cases and part.is_function and not options.for_one_function:
            uncopyable = self._calls.uncopyable.get(part.entry)
            why = f"its arguments can't be copied: {uncopyable}" if uncopyable else "not reached by the tests"
            return self._uncompared(part, Verdict.INCONCLUSIVE, why)
        old, new = self._programs(part.path)
        harness = replace(self._harness, entry=f".{part.name}" if part.owner else part.name)
        reference = Candidate(0, f"{self._base}:{part.path}", old)
        if part.old and part.new and part.old.signature != part.new.signature:
            cases = cases + leaving_defaults(cases, parameters_of(old, harness.entry or "") or [])
        if part.own_name in _COMPARISONS:
            cases = cases + in_pairs(cases)
        task = Task([Candidate(0, part.path, new)], cases, harness, reference)
        is_brief = options.extra is None and generated < GENERATED
        if is_brief:
            options = replace(options, extra=generated if cases else max(generated, FEWEST_GENERATED))
        sameness = options.sameness(Same.PYTHON)
        try:
            if options.for_one_function:
                own = replace(options, tests=None, inputs=None if options.python_inputs else options.inputs)
                task = ready_task(task, own, sameness, runner, self._observer)
            else:
                task = replace(
                    task, sameness=sameness, own_maker=maker_by_classes if part.is_function else None
                )
                task = with_sequences(task, [old], runner)
            differences = replace(diff(task, options, runner, with_heavy=not is_brief), entry=part.called_as)
        except NoInputsError:
            return self._uncompared(part, Verdict.INCONCLUSIVE, "no inputs could be made up; give --tests")
        except UsageError as error:
            if options.entry:
                raise
            return self._uncompared(part, Verdict.INCONCLUSIVE, str(error))
        [finding] = differences.findings
        if any(self._not_run(it, {}) for it in self._reach.changed if it.path == part.path):
            tried = [*differences.cases, *([finding.contrast.input] if finding.contrast else [])]
            self._lines_run[part.path] |= lines_run(new, tried, task.harness, runner)
        return Change(part.entry, replace(differences, findings=[self._trusted(finding)]))

    def _trusted(self, finding: Finding) -> Finding:
        """Objects are compared by their fields, which says nothing once a class keeps others."""
        found = finding.contrast
        for kind in self._stale:
            is_hidden = any(name.startswith("_") for name in self._reach.other_fields(kind))
            if (
                found
                and is_hidden
                and all(f"{kind.own_name}(" in it.text() for it in (found.expected, found.got))
            ):
                note = f"its results hold a {kind.name}, whose private fields have changed"
                return replace(finding, verdict=Verdict.INCONCLUSIVE, contrast=None, note=note)
        return finding

    def _needed(self, rows: dict[Part, Change], named: list[Part]) -> dict[Part, Change]:
        """An inconclusive row stays only for a change that no comparison nearer to it has settled."""
        if named:
            return rows

        def has_row(part: Part) -> bool:
            return part in rows or self._subject(part) in rows

        def passes_on(part: Part) -> bool:
            row = rows.get(part) or rows.get(self._subject(part) or part)
            return row is None or (part.is_private and row.finding.verdict is Verdict.INCONCLUSIVE)

        def ran_through_users(part: Part) -> bool:
            is_uncalled = part.is_private and part.is_changed and not self._cases(part)
            return is_uncalled and bool(self._lines_run[part.path]) and not self._not_run(part, {})

        unsettled = {
            self._subject(it) for it in reached(self._reach.changed, passes_on) if not ran_through_users(it)
        }
        needed = {
            part: row
            for part, row in rows.items()
            if row.finding.verdict is not Verdict.INCONCLUSIVE or part in unsettled
        }
        for part in self._reach.changed:
            if part.may_matter_alone and not any(map(has_row, reached([part]))):
                needed[part] = self._uncompared(part, Verdict.INCONCLUSIVE, "no function is seen to use it")
        return needed

    def _uncompared(self, part: Part, verdict: Verdict, note: str) -> Change:
        candidate = Candidate(0, part.path, Program(""))
        findings, isolation = (
            [Finding(candidate, verdict, 0, note=note)],
            self._runner.isolation(self._harness),
        )
        return Change(part.entry, Differences(part.name, candidate, findings, [], 0, False, isolation))

    def _not_run(self, part: Part, rows: dict[Part, Change]) -> list[int]:
        """Its own changed lines, and those of the helpers in its file that have no row."""
        helpers = (it for it in self._reach.changed if it.path == part.path and rows and it not in rows)
        own = [it for it in helpers if part in map(self._subject, reached([it], lambda it: it not in rows))]
        changed = (lines for it in [part, *own] if it.new for lines in it.new.changed_statements(it.old))
        return sorted({lines.start for lines in changed if self._lines_run[part.path].isdisjoint(lines)})


def _recorded_as(part: Part) -> str:
    return part.entry if part.is_function else f"{part.entry}.__init__"
