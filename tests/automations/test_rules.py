import math
from pathlib import Path

import attrs

from wherry_plugins.automations import rules
from wherry_plugins.automations.records import Author, Automation, Cause, Job, Standing
from wherry_plugins.automations.schedule import When

JOB = Job(prompt="hello", folder=Path("/"))
MINE = Automation(name="a", project=Path("/"), when=When("UTC", "0 0 * * *"), job=JOB)
THEIRS = attrs.evolve(MINE, author=Author("p1", "stub", 1, has_prompts=True), by_person=False)


def test_the_budget_never_holds_the_persons_own_even_once_it_is_paused():
    for automation, allowance in ((MINE, math.inf), (THEIRS, 5)):
        run = rules.new_run(automation, Cause.SCHEDULE, 0)
        assert rules.allowance(attrs.evolve(automation, state=Standing.PAUSED), run, 5) == allowance


def test_an_agent_cannot_run_one_before_its_usage_limit_ends():
    def obstacle(cause, now):
        resting = attrs.evolve(THEIRS, resting_until=100)
        return rules.obstacle(resting, rules.new_run(resting, cause, now), rules.Usage(0, 0, 0), 0)

    assert "usage limit" in obstacle(Cause.AGENT, 99)
    assert obstacle(Cause.AGENT, 100) is obstacle(Cause.PERSON, 99) is None
