"""Random sequences of commands, edits and kills lose no file of the user's, and show no stale result as current."""

import os
import shutil
from contextlib import chdir, suppress
from itertools import count

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

COMMANDS = st.sampled_from(["run", "report", "panel", "preprocess"])
STAGES = st.sampled_from(["panel", "preprocess", "report"])
NEW_PATIENTS = "id,crp,ldh\na,14,12\nb,8,9\nc,11,11\n"


class KilledError(BaseException):
    pass


def kill_after(allowed, patch):
    """From that many changes to the disk on, nothing happens: not even the clean-up."""
    steps = count()

    def mortal(action):
        def act(path, *arguments, **options):
            if not str(path).endswith(".wdbc/lock") and next(steps) >= allowed:
                raise KilledError
            return action(path, *arguments, **options)

        return act

    for name in ("rename", "replace", "unlink", "rmdir"):
        patch.setattr(os, name, mortal(getattr(os, name)))


def test_sequences_of_commands_edits_and_kills(new_study, tmp_path):
    numbers = count()
    patients = tmp_path / "new.csv"
    patients.write_text(NEW_PATIENTS)
    truths = {}
    seen = set()

    def truth(table, positive, seed):
        """The answer and the calls of a study that nothing has ever happened to."""
        if (table, positive, seed) not in truths:
            clean = new_study(tmp_path / f"clean-{next(numbers)}")
            clean.write_table(seed=table)
            clean.edit({"data.positive": positive, "seed": seed})
            clean("panel")
            clean("predict", patients)
            truths[table, positive, seed] = clean.metrics("panel"), clean.out_text
        return truths[table, positive, seed]

    class User(RuleBasedStateMachine):
        @initialize()
        def begin(self):
            self.study = new_study(tmp_path / f"study-{next(numbers)}")
            self.state = {"table": 0, "positive": "case", "seed": 0}
            self.mine = set()
            self.command("run", from_outside=False)

        def call(self, *arguments, from_outside=False, status=0):
            with chdir(tmp_path if from_outside else self.study.folder):
                return self.study(*arguments, "--out", self.study.out, status=status)

        @rule(name=COMMANDS, from_outside=st.booleans())
        def command(self, name, from_outside):
            self.call(name, from_outside=from_outside)
            if name != "preprocess":
                answer, _ = truth(**self.state)
                assert self.study.metrics("panel") == answer
                assert name == "panel" or self.study.metrics("report")["panel"] == answer
                assert self.predict() == "calls"

        @rule(name=COMMANDS, allowed=st.integers(0, 9))
        def killed_command(self, name, allowed):
            with pytest.MonkeyPatch.context() as patch, suppress(KilledError):
                kill_after(allowed, patch)
                self.call(name)
            seen.update("cut short" for _ in self.study.out.glob(".*.wdbc-*"))

        @rule(change=st.sampled_from(["table", "positive", "seed"]))
        def edit_the_study(self, change):
            self.state[change] = {0: 1, 1: 0, "case": "control", "control": "case"}[self.state[change]]
            self.study.write_table(seed=self.state["table"])
            self.study.edit({"data.positive": self.state["positive"], "seed": self.state["seed"]})

        @rule(name=st.sampled_from(["CRP", "Protein"]))
        def edit_a_caption(self, name):
            self.study.edit({"data.names": {"crp": name}})

        @rule(stage=STAGES, name=st.sampled_from(["notes.txt", "figures/mine.png", "metrics.json"]))
        def write_among_the_results(self, stage, name):
            path = self.study.out / stage / name
            if path.parent.is_dir() and not (path.exists() and path.read_bytes() in self.mine):
                text = f"The user's work, number {next(numbers)}".encode()
                path.write_bytes(text)
                self.mine.add(text)

        @rule(stage=STAGES, delete=st.booleans())
        def damage_a_record(self, stage, delete):
            with suppress(FileNotFoundError):
                record = self.study.out / stage / "stage.json"
                record.unlink() if delete else os.truncate(record, 40)

        @rule(stage=STAGES)
        def move_a_stage_away(self, stage):
            with suppress(FileNotFoundError):
                shutil.move(self.study.out / stage, self.study.folder / f"moved-{next(numbers)}")

        def predict(self):
            status = self.study.status_of("predict", patients, "--out", self.study.out)
            assert status in (0, 2)
            assert self.study.out_text == ("" if status else truth(**self.state)[1])
            return "refusal" if status else "calls"

        @invariant()
        def the_calls_are_current_or_refused(self):
            if not any(self.study.out.glob(".*.wdbc-old")) or next(numbers) % 2:  # It would mend every cut swap
                seen.add(self.predict())

        @invariant()
        def nothing_of_the_users_is_lost(self):
            assert self.mine <= {path.read_bytes() for path in self.study.folder.rglob("*") if path.is_file()}

    run_state_machine_as_test(User, settings=settings(max_examples=5, stateful_step_count=14, phases=[Phase.generate]))
    assert seen == {"calls", "refusal", "cut short"}  # The sequences reached each kind of state
