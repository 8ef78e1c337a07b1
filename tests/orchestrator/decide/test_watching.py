"""A watch's rule, on a branch whose truth is known and whose experiments never err."""

from dataclasses import dataclass, field

from orchestrator.decide.watching import Case, Course, Culprit, Done, Finding, Task
from orchestrator.model.figures import Estimate

# The least change that these experiments can see.
SEEN = 0.025


@dataclass
class Branch:
    """Commits are numbers. Speed and output are given from the commit at which they begin."""

    speeds: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)
    broken: tuple = ()
    steps: list = field(default_factory=list)

    @property
    def course(self):
        return Course.of("0", 0.01, self.steps)

    def at(self, values, commit):
        return ({0: 100} | values)[max(n for n in (0, *values) if n <= commit)]

    def gain(self, base, head):
        gain = self.at(self.speeds, head) / self.at(self.speeds, base) - 1
        return Estimate(gain, gain - SEEN, gain + SEEN)

    def finding(self, task):
        base, head = int(task.base), int(task.head)
        if head in self.broken or base in self.broken:
            return Finding(**{"head_failure" if head in self.broken else "base_failure": "No."})
        gain, differs = (
            self.gain(base, head),
            self.at(self.outputs, base) != self.at(self.outputs, head),
        )
        if task.purpose != "bisection":
            return Finding((Case("c", "w", gain, abs(gain.value) > SEEN),), differs)
        found = [("output", n) for n in self.outputs if base < n <= head and not task.only]
        found += [("speed", n) for n in self.speeds if base < n <= head and gain.high < 0]
        culprits = tuple(
            Culprit(kind, str(n - 1), str(n), "", False, self.gain(n - 1, n), "c", "w")
            for kind, n in sorted(found, key=lambda each: each[1])
        )
        return Finding(culprits=culprits, no_change=not culprits)

    def follow(self, *tips):
        """What it ran."""
        before = len(self.steps)
        for tip in tips:
            while task := self.course.next_task(str(tip)):
                self.steps.append(Done(task.purpose, task.base, task.head, self.finding(task)))
                assert len(self.steps) < 100
        return [f"{step.purpose} {step.base}-{step.head}" for step in self.steps[before:]]

    def alarms(self):
        return [(a.culprit.commit, a.mended_by is not None) for a in self.course.alarms]


SLOWER = Branch({1: 90}).finding(Task("check", "0", "9"))
FASTER = Branch({1: 110}).finding(Task("check", "0", "9"))


def after(*steps):
    return Course.of("0", 0.01, [Done(purpose, base, "9", found) for purpose, base, found in steps])


def test_each_new_commit_meets_the_anchor_once():
    assert Branch().follow(0, 5, 5, 9) == ["check 0-5", "check 0-9"]


def test_a_regression_alarms_once_and_hides_no_later_one():
    branch = Branch({3: 90, 25: 85})
    assert branch.follow(5, 10) == ["check 0-5", "bisection 0-5", "check 3-5", "check 3-10"]
    branch.follow(20, 30, 40)
    assert branch.alarms() == [("3", False), ("25", False)]


def test_drops_too_small_to_see_add_up():
    branch = Branch({1: 99, 2: 98, 3: 97})
    assert branch.follow(1, 2, 3) == ["check 0-1", "check 0-2", "check 0-3", "bisection 0-3"]


def test_a_proven_gain_raises_the_anchor_so_that_losing_it_alarms():
    branch = Branch({2: 110, 7: 100})
    assert branch.follow(5, 6) == ["check 0-5", "gain 0-5", "check 5-6"]
    branch.follow(9)
    assert branch.alarms() == [("7", False)]


def test_a_suspicion_that_fresh_rounds_do_not_bear_out_changes_nothing():
    for course in (
        after(("check", "0", SLOWER), ("bisection", "0", Finding(no_change=True))),
        after(("check", "0", SLOWER), ("bisection", "0", Finding())),
        after(("check", "0", FASTER), ("gain", "0", Finding())),
    ):
        assert (course.alarms, course.next_task("9")) == ([], None)
        assert course.next_task("10") == Task("check", "0", "10")


def test_a_regression_is_mended_only_when_the_speed_is_back():
    branch = Branch({3: 80, 7: 90, 12: 100})
    branch.follow(5, 9)
    assert branch.alarms() == [("3", False)]
    assert branch.follow(15) == ["check 9-15", "gain 9-15", "recovery 2-15"]
    assert branch.alarms() == [("3", True)]


def test_the_repair_of_an_output_is_no_new_alarm_but_a_third_output_is():
    mended, other = Branch(outputs={3: "b", 7: 100}), Branch(outputs={3: "b", 7: "c"})
    for branch in (mended, other):
        branch.follow(5, 9, 10)
    assert (mended.alarms(), mended.course.anchor) == ([("3", True)], "9")
    assert other.alarms() == [("3", False), ("7", False)]


def test_a_drop_beside_the_repair_of_an_output_is_still_found():
    branch = Branch({6: 90}, outputs={3: "b", 7: 100})
    branch.follow(5, 9, 10)
    assert (branch.alarms(), branch.course.anchor) == ([("3", True), ("6", False)], "9")


def test_a_commit_that_does_not_build_is_passed_and_hides_nothing():
    branch = Branch({4: 90}, broken=(5,))
    assert branch.follow(5, 5) == ["check 0-5"]
    branch.follow(6)
    assert branch.alarms() == [("4", False)]


def test_an_anchor_that_stops_building_gives_way_to_the_last_good_commit():
    branch = Branch({7: 90})
    branch.follow(5)
    branch.broken = (0,)
    assert branch.follow(9)[:3] == ["check 0-9", "check 5-9", "bisection 5-9"]
    assert Branch(broken=(0,)).follow(5, 9) == ["check 0-5", "check 5-9"]


def test_a_drop_that_lies_in_no_commit_of_a_rewritten_branch_is_not_sought_each_night():
    for last in (("bisection", "fork", Finding(no_change=True)), ("restart", "0", Finding())):
        course = after(("check", "0", SLOWER), last)
        assert (course.alarms, course.anchor) == ([], "9")
