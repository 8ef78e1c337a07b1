"""A watch's rule, on a branch whose truth is known and whose experiments never err."""

from dataclasses import dataclass, field, replace

from orchestrator.decide.watching import Case, Course, Culprit, Done, Finding, Task, rest_of
from orchestrator.model.figures import Estimate

# The least change that these experiments can see.
SEEN = 0.025


@dataclass
class Branch:
    """Commits are numbers. Speed and output are given from the commit at which they begin."""

    speeds: dict = field(default_factory=dict)
    outputs: dict = field(default_factory=dict)
    broken: tuple = ()
    others: dict = field(default_factory=dict)
    """The speeds of a second config. None where it does not run."""
    steps: list = field(default_factory=list)

    @property
    def course(self):
        return Course.of("0", 0.01, self.steps)

    def at(self, values, commit):
        return ({0: 100} | values)[max(n for n in (0, *values) if n <= commit)]

    def gain(self, base, head, speeds):
        gain = self.at(speeds, head) / self.at(speeds, base) - 1
        return Estimate(gain, gain - SEEN, gain + SEEN)

    def finding(self, task):
        """A bisection follows the largest drop and the first change of output, as the real one."""
        base, head = int(task.base), int(task.head)
        if head in self.broken or base in self.broken:
            return Finding(**{"head_failure" if head in self.broken else "base_failure": "No."})
        runs = [bool(self.at(self.others, end)) for end in (base, head)]
        speeds = {"c": self.speeds} | ({"d": self.others} if all(runs) else {})
        gains = {config: self.gain(base, head, own) for config, own in speeds.items()}
        differs = self.at(self.outputs, base) != self.at(self.outputs, head)
        if task.purpose != "bisection":
            cases = tuple(Case(c, "w", gain, abs(gain.value) > SEEN) for c, gain in gains.items())
            broken = ("d",) if runs == [True, False] else ()
            return Finding(cases, differs, "No." if broken else None, broken=broken)
        worst = min(gains, key=lambda config: gains[config].value)
        found = [("output", n) for n in self.outputs if base < n <= head and not task.only][:1]
        found += [("speed", n) for n in speeds[worst] if base < n <= head and gains[worst].high < 0]
        culprits = tuple(
            Culprit(
                kind, str(n - 1), str(n), "", False, self.gain(n - 1, n, speeds[worst]), worst, "w"
            )
            for kind, n in sorted(found, key=lambda each: each[1])
        )
        rest = tuple(rest_of(list(map(str, range(base, head + 1))), culprits, task.only))
        return Finding(culprits=culprits, no_change=not culprits, rest=rest)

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
    assert branch.follow(5, 10) == [
        "check 0-5",
        "bisection 0-5",
        "bisection 0-2",
        "check 3-5",
        "check 3-10",
    ]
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
    assert branch.follow(5, 5) == ["check 0-5", "check 0-5"]
    branch.follow(6)
    assert branch.alarms() == [("4", False)]


def test_an_anchor_that_stops_building_gives_way_to_the_last_good_commit():
    branch = Branch({7: 90})
    branch.follow(5)
    branch.broken = (0,)
    assert branch.follow(9)[:4] == ["check 0-9", "check 0-9", "check 5-9", "bisection 5-9"]
    assert Branch(broken=(0,)).follow(5, 9) == ["check 0-5", "check 0-5", "check 5-9"]


def test_a_drop_that_lies_in_no_commit_of_a_rewritten_branch_is_not_sought_each_night():
    for last in (("bisection", "fork", Finding(no_change=True)), ("restart", "0", Finding())):
        course = after(("check", "0", SLOWER), last)
        assert (course.alarms, course.anchor) == ([], "9")


def test_the_anchor_passes_no_drop_of_another_config_and_no_second_output():
    for branch, culprits in (
        (Branch({1: 85}, others={3: 60}), ["3", "1"]),
        (Branch({2: 60, 6: 36}, others={4: 85}), ["2", "6", "4"]),
        (Branch({3: 70}, outputs={1: "b", 2: "c"}), ["1", "3", "2"]),
    ):
        branch.follow(9)
        assert branch.alarms() == [(commit, False) for commit in culprits]
        assert branch.course.anchor == max(culprits)


def test_nor_does_it_pass_a_drop_on_its_way_to_a_repaired_output():
    branch = Branch({6: 60}, outputs={3: "b", 7: 100}, others={8: 85})
    branch.follow(5, 9)
    assert branch.alarms() == [("3", True), ("6", False), ("8", False)]


def test_a_second_output_is_sought_inside_a_range_of_slow_commits():
    culprits = [Culprit("output", "0", "1", ""), Culprit("speed", "0", "3", "", is_range=True)]
    assert list(rest_of("0123", culprits, None)) == [Task("bisection", "0", "3", "output")]


def test_a_search_before_a_culprit_is_tried_twice_before_it_is_given_up():
    found = Branch({3: 90}).finding(Task("bisection", "0", "9"))
    course = after(("check", "0", SLOWER), ("bisection", "0", found))
    for _ in range(2):
        assert (course.next_task("9"), course.troubles) == (Task("bisection", "0", "2"), [])
        course.add(Done("bisection", "0", "2", Finding()))
    assert (course.anchor, course.troubles) == ("3", [3])


def test_what_only_the_gain_step_sees_is_bisected():
    for seen in ({"cases": FASTER.cases + SLOWER.cases}, {"output_changed": True}):
        course = after(("check", "0", FASTER), ("gain", "0", replace(FASTER, **seen)))
        assert course.next_task("9") == Task("bisection", "0", "9")


def test_a_failure_that_does_not_come_again_changes_nothing():
    for failed in (Finding(base_failure="Killed."), Finding(head_failure="Killed.")):
        assert after(("check", "0", failed)).next_task("10") == Task("check", "0", "9")
        course = after(("check", "0", failed), ("check", "0", FASTER), ("gain", "0", FASTER))
        assert (course.anchor, course.troubles) == ("9", [])


def test_a_config_that_stays_broken_is_told_once_and_does_not_freeze_the_anchor():
    branch = Branch({2: 130, 7: 100}, others={1: None})
    branch.follow(1, 2, 3, 9)
    assert (branch.alarms(), branch.course.troubles) == ([("7", False)], [1])


def test_only_a_drop_as_large_as_one_that_left_the_branch_is_taken_for_it():
    def alarms(speed, off_branch):
        branch = Branch({3: 70})
        branch.follow(5)
        course = branch.course
        found = Branch({8: speed}).finding(Task("bisection", "7", "9"))
        course.add(Done("check", "3", "9", SLOWER))
        course.add(Done("bisection", "7", "9", replace(found, off_branch=off_branch)))
        return len(course.alarms)

    assert [alarms(70, ("3",)), alarms(50, ("3",)), alarms(70, ())] == [1, 2, 2]
