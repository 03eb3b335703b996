"""One shard of the campaign: the candidates of one seed, proved, run and judged.

`python -m tests.soundness.shard SEED DRAWS ONLY` prints the result as JSON.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from gicomb import host
from tests.soundness.concrete.judge import FAULTS, Judge
from tests.soundness.proving import proved_rules
from tests.soundness.running import MOST_FIRINGS, Runner, Trial
from tests.soundness.tablegen import rule_file
from tests.soundness.validating import Validator
from tests.support.installs import find_llvm

JUDGES = VERIFIER, VALIDATOR, CONCRETE = "machine verifier", "try --verify", "concrete runs"
DRAWS = 400
"""The candidates in a shard of the full campaign."""
_HEATS = (0, 0.05, *(0.1, 0.2, 0.2, 0.3, 0.3, 0.4, 0.5) * 4)
"""Each rule gets an input at each of these. One that fires on none gets them again, but milder."""
_FED = 6
"""This many outputs of each rule are offered to the others, to find pairs."""


def run_shard(seed, draws, llvm, folder, only=""):
    """Gives plain data: counts, the rules that were proved and that fired, and disagreements."""
    shard = _Shard(llvm, Path(folder))
    subjects = {
        each.name: each
        for each in proved_rules(seed, draws, only, llvm, shard.folder, shard.verdicts)
    }
    shard.lap("proving")
    if subjects:
        shard.test(subjects)
    return {
        "proved": {_digest(each.key): name in shard.fired for name, each in subjects.items()},
        "features": Counter(f for name in shard.fired for f in _features(subjects[name].text)),
        "disagreements": list(shard.disagreements.values()),
        **{
            name: getattr(shard, name)
            for name in ("verdicts", "counts", "settings", "judged", "seconds")
        },
    }


def _digest(key):
    return sha256(key.encode()).hexdigest()[:16]


def _features(text):
    return set(re.findall(r"\b(?:G_\w+|GI[A-Z]\w+|COPY|MIFlags)", text))


def _readable(body):
    """llc prints the second result of a `G_UDIVREM` with no type, and then cannot read it."""
    return re.sub(r"(\([^()]*\)), (%\d+:\w+) =", r"\1, \2\1 =", body)


def _looping(rewrites):
    return {trial.rules for trial, each in rewrites if len(each.firings) == MOST_FIRINGS}


def _turn(judged):
    """`try --verify` first gets what the concrete runs found wrong or could not decide, and then
    the most hostile inputs. Pairs come after all that a rule does alone."""
    (trial, _), verdict = judged
    is_open = verdict.kind in ("undecided", "unmodelled")
    return len(trial.rules), verdict.kind not in FAULTS, not is_open, -len(trial.input.settings)


def _processor_time():
    return sum(os.times()[:4])


class _Shard:
    def __init__(self, llvm, folder):
        self.llvm, self.folder, self.fired, self.disagreements = llvm, folder, set(), {}
        self.verdicts, self.counts, self.settings = Counter(), Counter(), Counter()
        self.judged, self.seconds, self.last_lap = Counter(), Counter(), _processor_time()

    def lap(self, stage):
        now = _processor_time()
        self.seconds[stage] += now - self.last_lap
        self.last_lap = now

    def test(self, subjects):
        self.subjects = subjects
        self.runner = Runner(subjects.values(), self.llvm, self.folder, self.counts)
        self.lap("compiling")
        rewrites = self._run(self._trials(subjects, _HEATS))
        idle = [name for name in subjects if name not in self.fired]
        rewrites += self._run(self._trials(idle, [heat / 4 for heat in _HEATS]))
        looping = _looping(rewrites)
        together, in_turn = self._pairs(rewrites, [name for [name] in sorted(looping)])
        feeding = [
            (trial, each) for trial, each in self._run(together) if len({*each.firings}) == 2
        ]
        rewrites += self._run(in_turn)
        self.counts["pairs"] += len({trial.rules for trial, _ in feeding})
        self.counts.update({"looping rules": len(looping), "looping pairs": len(_looping(feeding))})
        self.lap("running")
        self._judge(rewrites + feeding)

    def _trials(self, names, heats):
        trials = []
        for name in names:
            rng = random.Random(f"{name} {heats}")
            inputs = [self.subjects[name].make_input(heat, rng) for heat in heats]
            trials += [Trial((name,), each) for each in dict.fromkeys(inputs) if each]
        return trials

    def _run(self, trials):
        self.counts["inputs"] += len(trials)
        rewrites = []
        for trial, result in self.runner.run(trials):
            self.settings.update(trial.input.settings)
            is_valid = not isinstance(result, host.RuleFailure)
            self.judged[f"{VERIFIER}: {'valid' if is_valid else result.code}"] += 1
            self.fired.update(result.firings if is_valid else result.rules)
            if is_valid:
                rewrites.append((trial, result))
            else:
                self._record(trial, {VERIFIER: f"{result.summary}\n{result.detail}"}, "")
        return rewrites

    def _pairs(self, rewrites, looping):
        """Finds a second rule that fires on what a first one left.

        Gives trials of both on the first one's input, and of the second alone on its output. A rule
        that loops by itself is never the second, since it would keep all others from firing.
        """
        offered, sources, together, in_turn = Counter(), {}, [], []
        for trial, rewrite in reversed(rewrites):
            offered[trial.rules] += 1
            if offered[trial.rules] <= _FED:
                output = trial.input._replace(body=_readable(rewrite.after))
                sources[Trial(("all", *trial.rules, *looping), output)] = trial
        for offer, result in self.runner.run(list(sources), most_firings=1):
            first = sources[offer]
            for second in result.rules if isinstance(result, host.RuleFailure) else result.firings:
                together.append(first._replace(rules=(*first.rules, second)))
                in_turn.append(offer._replace(rules=(second,)))
        return together, in_turn

    def _judge(self, rewrites):
        judge = Judge(self.llvm.llc, host.Compiler.find(self.llvm).command, self.folder)
        verdicts = judge.compare([(each.before, each.after) for _, each in rewrites])
        self.lap(CONCRETE)
        validator = Validator(self.runner, self.llvm)
        for (trial, rewrite), verdict in sorted(zip(rewrites, verdicts, strict=True), key=_turn):
            self.judged[f"{CONCRETE}: {verdict.kind}"] += 1
            found = {CONCRETE: " ".join(verdict)} if verdict.kind in FAULTS else {}
            if result := validator.check(trial, rewrite):
                self.judged[f"{VALIDATOR}: {result.verdict}"] += 1
                if result.counterexample:
                    found[VALIDATOR] = result.counterexample.complaint
                elif found:
                    found[CONCRETE] += f"\n{VALIDATOR} says {result.verdict}. {result.reason}"
            if found:
                self._record(trial, found, rewrite.after)
        self.lap(VALIDATOR)

    def _record(self, trial, complaints, after):
        """Keeps the shortest input for each rule or pair, and each set of judges that object."""
        wrong_alone = {rules[0] for rules, _ in self.disagreements if len(rules) == 1}
        if len(trial.rules) > 1 and wrong_alone.intersection(trial.rules):
            return
        key, input = (trial.rules, tuple(complaints)), trial.input.document("f")
        if key not in self.disagreements or len(input) < len(self.disagreements[key]["input"]):
            self.disagreements[key] = {
                "rules": trial.rules,
                "file": rule_file(self.subjects[name].text for name in trial.rules),
                "input": input,
                "after": after,
                "judges": complaints,
            }


def run_apart(seed, draws, only="", package=None):
    """Runs a shard in a process of its own. `package` is a folder with another copy of gicomb."""
    command = [sys.executable, "-m", __spec__.name, str(seed), str(draws), only]
    environment = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    root = Path(__file__).parents[2]
    return json.loads(subprocess.check_output(command, cwd=root, env=environment))


if __name__ == "__main__":
    seed, draws, only = sys.argv[1:]
    with TemporaryDirectory(prefix="gicomb-soundness-") as scratch:
        json.dump(run_shard(int(seed), int(draws), find_llvm(), scratch, only), sys.stdout)
