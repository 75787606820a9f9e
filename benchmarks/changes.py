"""How many of the mutants that a package's own tests miss does `diff --base` expose?

    python benchmarks/changes.py WORK isodate semver parse --peers VENV

VENV has selfsame, crosshair-tool and pytest. Results are kept in WORK, so a run that is cut short goes on
where it stopped. behavsel and selfsame run to their own end, and CrossHair for --budget seconds of CPU.
The packages' tests and the peers run outside any sandbox, so name only packages that you trust.
"""

import argparse
import ast
import io
import json
import os
import pickle
import random
import re
import resource
import signal
import statistics
import subprocess
import sys
import tarfile
import tokenize
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

PAIRS = "< <=,> >=,== !=,+ -,* /,+= -=,and or,True False,min max,break continue".split(",")  # noqa: SIM905
SWAPS = {old: new for pair in map(str.split, PAIRS) for old, new in (pair, pair[::-1])}
SWAPS |= {"//": "*", "%": "//", "not": ""}
PYTEST = ["-xq", "-o", "addopts=", "-p", "no:cacheprovider", "--assert=plain", "--tb=no", "tests"]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Package:
    def __init__(self, work, name):
        self.name, self.work = name, work
        if not list(work.glob(f"{name}-*.tar.gz")):
            download = ["download", "-q", "--no-deps", "--no-binary", name, name, "-d", work]
            subprocess.run([sys.executable, "-m", "pip", *download], check=True)
        [archive] = work.glob(f"{name}-*.tar.gz")
        self.root = work / archive.name.removesuffix(".tar.gz")
        if not self.root.exists():
            with tarfile.open(archive) as files:
                files.extractall(work, filter="data")
        if not (self.root / ".git").exists():
            (self.root / ".gitignore").write_text("__pycache__\n")
            for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm base"):
                subprocess.run(["git", *words.split()], cwd=self.root, check=True)
        subprocess.run(["git", "checkout", "-q", "."], cwd=self.root, check=True)
        self.top = self.root / "src" if (self.root / "src").is_dir() else self.root
        self.files = sorted([*self.top.glob(f"{name}/**/*.py"), *self.top.glob(f"{name}.py")])

    def module(self, path):
        return ".".join(path.relative_to(self.top).with_suffix("").parts).removesuffix(".__init__")

    @contextmanager
    def holding(self, texts):
        """Bytecode goes by size and the second, so it would outlive a quick change."""

        def write(contents):
            for path, text in contents.items():
                path.unlink(missing_ok=True) if text is None else path.write_text(text)
                for stale in path.parent.glob(f"__pycache__/{path.stem}.*"):
                    stale.unlink()

        before = {path: path.read_text() if path.exists() else None for path in texts}
        write(texts)
        try:
            yield
        finally:
            write(before)

    def passes_tests(self):
        import pytest

        if (child := os.fork()) == 0:
            os.chdir(self.root)
            sys.path.insert(0, str(self.top))
            os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
            resource.setrlimit(resource.RLIMIT_CPU, (6, 6))
            resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            os._exit(pytest.main(PYTEST))
        return os.waitpid(child, 0)[1] == 0

    def mutations(self):
        found = []
        for path in self.files:
            for token in tokenize.generate_tokens(io.StringIO(path.read_text()).readline):
                new = str(int(token.string) + 1) if token.string.isdigit() else SWAPS.get(token.string)
                if new is not None:
                    found.append((str(path.relative_to(self.root)), *token.start, token.string, new))
        random.Random(0).shuffle(found)
        return found

    def mutated(self, mutation):
        file, line, column, old, new = mutation
        lines = (self.root / file).read_text().split("\n")
        lines[line - 1] = lines[line - 1][:column] + new + lines[line - 1][column + len(old) :]
        return {self.root / file: "\n".join(lines)}

    def run(self, command, budget=60):
        """The output, and the seconds of CPU."""
        before = sum(os.times()[2:4])
        environment = os.environ | {"PYTHONPATH": str(self.top)}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "start_new_session": True}
        limited = ["prlimit", f"--cpu={int(budget) + 3}", *command]
        with subprocess.Popen(limited, cwd=self.root, env=environment, text=True, **options) as process:
            try:
                output = process.communicate(timeout=1.5 * budget)[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return "timed out", budget
        return output, sum(os.times()[2:4]) - before


class Journal(dict):
    def __init__(self, path):
        self.path = path
        super().__init__(map(json.loads, path.read_text().splitlines()) if path.exists() else ())

    def once(self, key, compute, *args):
        if key not in self:
            self[key] = compute(*args)
            with self.path.open("a") as file:
                print(json.dumps([key, self[key]]), file=file)
        return self[key]


def survivors(package, count):
    def survives(mutation):
        with package.holding(package.mutated(mutation)):
            return package.passes_tests()

    journal, found = Journal(package.work / f"{package.name}.mutants.jsonl"), []
    if not journal.once("unchanged", package.passes_tests):
        sys.exit(f"{package.name} fails its own tests.")
    for mutation in package.mutations():
        if len(found) < count and journal.once(repr(mutation), survives, mutation):
            found.append(mutation)
    return found


def functions_in(source):
    for node in ast.parse(source).body:  # A tree is parsed to itself.
        members = node.body if isinstance(node, ast.ClassDef) else [node]
        prefix = f"{node.name}." if isinstance(node, ast.ClassDef) else ""
        yield from ((prefix + it.name, it) for it in members if isinstance(it, FUNCTIONS))


def affected(text, line):
    """The function that holds the line, or else those that use what it assigns. The peers must be told."""
    functions = dict(functions_in(text))
    if holding := [name for name, it in functions.items() if it.lineno <= line <= it.end_lineno]:
        return holding, True
    statements = [it for it in ast.walk(ast.parse(text)) if isinstance(it, ast.Assign | ast.AnnAssign)]
    names = {
        ast.unparse(it).split()[0].rstrip(":") for it in statements if it.lineno <= line <= it.end_lineno
    }
    return [name for name, it in functions.items() if names & set(re.findall(r"\w+", ast.unparse(it)))], False


def diff_base(package, texts):
    command = [sys.executable, "-m", "behavsel_cli", "diff", "--base", "HEAD", "--tests", "tests", "--json"]
    with package.holding(texts):
        output, seconds = package.run(command)
    documents = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    rows = documents[0]["candidates"] if documents else [{"verdict": "error", "note": output[-500:]}]
    fields = ("entry", "verdict", "input", "expected", "got", "note", "unusual")
    said = [{name: str(row[name])[:300] for name in fields if row.get(name)} for row in rows]
    return any(row["verdict"] == "differs" for row in rows), seconds, said


def behavsel(package, mutation, options):
    return diff_base(package, package.mutated(mutation))


def selfsame(package, mutation, options):
    """`fuzz` replays the captured calls, as `verify` does, and then mutates them."""
    program, capture = options.peers / "bin/selfsame", package.work / f"{package.name}.capture"
    tests = [options.peers / "bin/python", "-m", "pytest", *PYTEST]
    command = [program, "capture", "--modules", package.name, "--out", capture, "--", *tests]
    Journal(capture.with_suffix(".captured")).once("capture", package.run, command)  # Not charged.
    path = package.root / mutation[0]
    keys = {f"{package.module(path)}::{name}" for name in affected(path.read_text(), mutation[1])[0]}
    captured = pickle.loads(capture.read_bytes())
    captured["records"] = {key: calls for key, calls in captured["records"].items() if key in keys}
    capture.with_suffix(".part").write_bytes(pickle.dumps(captured))
    with package.holding(package.mutated(mutation)):
        command = [program, "fuzz", package.root, "HEAD", "WORKTREE", capture.with_suffix(".part")]
        output, seconds = package.run(command)
    return bool(re.search(r"_div=[1-9]", output)), seconds, output[-1200:]


def crosshair(package, mutation, options):
    """The mutant stands beside the original, so that both take the same classes."""
    [(path, mutant)] = package.mutated(mutation).items()
    text, module = path.read_text(), package.module(path)
    names, is_inside = affected(text, mutation[1])
    if is_inside:
        node, lines = dict(functions_in(mutant))[names[0]], text.split("\n")
        start = min(it.lineno for it in [node, *node.decorator_list])
        twin = "\n".join(mutant.split("\n")[start - 1 : node.end_lineno])
        twin = twin.replace(f"def {node.name}(", f"def mutant_{node.name}(", 1)
        texts = {path: "\n".join([*lines[: node.end_lineno], twin, *lines[node.end_lineno :]])}
        pairs = [(names[0], f"{module}.{names[0].removesuffix(node.name)}mutant_{node.name}")]
    else:
        texts = {path.with_name("mutant.py"): mutant}
        pairs = [(name, f"{package.module(path.with_name('mutant.py'))}.{name}") for name in names[:3]]
    output, seconds = "", 0
    with package.holding(texts):
        for name, twin in pairs:
            limit = f"--per_condition_timeout={(options.budget - 2) / len(pairs)}"  # The rest is its start.
            words = ["diffbehavior", "--exception_equivalence=SAME_TYPE", limit, f"{module}.{name}", twin]
            said, spent = package.run([options.peers / "bin/crosshair", *words], options.budget)
            output, seconds = output + said, seconds + spent
    pairs = re.findall(
        r"Given: .*\n +\S+ : (.*)\n +\S+ : (.*)", output
    )  # Some of its reports show no difference.
    return any(old != new for old, new in pairs), seconds, output[:1200]


def renamed_locals(function, tree):
    stored = {
        it.id for it in ast.walk(function) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)
    }
    stored -= {it.arg for it in ast.walk(function) if isinstance(it, ast.arg)}
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and node.id in stored:
            node.id += "_value"


def inverted_branches(function, tree):
    for node in ast.walk(function):
        if isinstance(node, ast.If | ast.IfExp) and node.orelse:
            node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body


def extracted_helper(function, tree):
    if function in tree.body and not (function.args.vararg or function.args.kwarg):
        names = ", ".join(it.arg for it in ast.walk(function.args) if isinstance(it, ast.arg))
        [helper] = ast.parse(f"def _do_{function.name}({names}): pass").body
        helper.body, function.body = function.body, ast.parse(f"return {helper.name}({names})").body
        tree.body.insert(tree.body.index(function), helper)


def renamed_private_name(function, tree):
    attributes = [it for it in ast.walk(tree) if isinstance(it, ast.Attribute)]
    own = [it.attr for it in ast.walk(function) if it in attributes and re.match("_[a-z]", it.attr)]
    for node in ast.walk(tree) if own else ():
        for field in ("attr", "name", "value"):
            if getattr(node, field, None) == own[0]:
                setattr(node, field, f"{own[0]}_kept")


def refactors(package, count):
    """Each kind in turn, on a function drawn at random. All pass the package's tests."""
    places = [(path, name) for path in package.files for name, _ in functions_in(path.read_text())]
    random.Random(0).shuffle(places)
    kinds = [renamed_locals, inverted_branches, extracted_helper, renamed_private_name]
    for turn in range(count):
        for path, name in places[7 * turn :] + places[: 7 * turn]:
            tree, kind = ast.parse(path.read_text()), kinds[turn % len(kinds)]
            before = ast.unparse(tree)
            kind(dict(functions_in(tree))[name], tree)
            if (after := ast.unparse(tree)) != before:
                with package.holding({path: after}):
                    is_harmless = package.passes_tests()
                if is_harmless:
                    yield f"{kind.__name__} in {name}", {path: after}
                    break


TOOLS = {tool.__name__: tool for tool in (behavsel, selfsame, crosshair)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("packages", nargs="+")
    parser.add_argument("--peers", type=lambda text: Path(text).resolve())
    parser.add_argument("--tools", nargs="*", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--mutants", type=int, default=20, help="for each package")
    parser.add_argument("--refactors", type=int, default=4, help="for each package")
    parser.add_argument("--budget", type=float, default=10)
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)
    for name in options.packages:
        package = Package(options.work, name)
        mutants = survivors(package, options.mutants)
        for tool in options.tools:
            journal = Journal(options.work / f"{name}.{tool}.jsonl")
            rows = [journal.once(repr(it), TOOLS[tool], package, it, options) for it in mutants]
            exposed = sum(found for found, _, _ in rows)
            mean = statistics.mean(seconds for _, seconds, _ in rows)
            print(
                f"{package.root.name}: {tool} exposes {exposed} of {len(rows)}, {mean:.1f} s each", flush=True
            )
        journal = Journal(options.work / f"{name}.refactors.jsonl")
        for label, texts in refactors(package, options.refactors):
            _, seconds, said = journal.once(label, diff_base, package, texts)
            verdicts = dict(Counter(it["verdict"] for it in said))
            print(f"{package.root.name}: {label}: {verdicts}, {seconds:.1f} s")


if __name__ == "__main__":
    main()
