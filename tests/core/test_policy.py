from dataclasses import replace

import pytest

from understudy.core.events import read_events
from understudy.core.policy import Effect, EventLog, Pipeline, RefusedError, SiteGuard, WriteBudget
from understudy.core.store import Store

CLICK = Effect(tool="click", summary="Click Save", stream="run", call_id="s1")
WRITE = replace(CLICK, writes=True)


async def succeed():
    return "done"


async def fail():
    raise RuntimeError("typed hunter2")


@pytest.mark.parametrize("allowed", ["", "https://a.test"])
async def test_an_effect_on_its_own_site_or_with_none_named_proceeds(allowed):
    effect = replace(CLICK, site="https://a.test", allowed_site=allowed)
    assert await Pipeline([SiteGuard()]).perform(effect, succeed) == "done"


async def test_an_effect_on_another_site_never_starts():
    effect = replace(CLICK, site="https://b.test", allowed_site="https://a.test")
    with pytest.raises(RefusedError, match=r"a\.test.*b\.test.*--base-url"):
        await Pipeline([SiteGuard()]).perform(effect, fail)


async def test_the_budget_counts_failed_writes_and_no_reads():
    pipeline = Pipeline([WriteBudget(2)])
    await pipeline.perform(WRITE, succeed)
    with pytest.raises(RuntimeError):
        await pipeline.perform(WRITE, fail)
    with pytest.raises(RefusedError, match=r"run\.max_writes"):
        await pipeline.perform(WRITE, fail)
    assert await pipeline.perform(CLICK, succeed) == "done"


async def test_the_log_sees_successes_failures_and_the_refusals_of_later_policies(home):
    with Store(home) as store:
        pipeline = Pipeline([EventLog(store), WriteBudget(0)])
        await pipeline.perform(CLICK, succeed)
        with pytest.raises(RuntimeError):
            await pipeline.perform(CLICK, fail)
        with pytest.raises(RefusedError):
            await pipeline.perform(WRITE, succeed)
        events = read_events(store, "run")
    assert {(e.kind, e.tool, e.text, e.call_id) for e in events[::2]} == {("tool_call", "click", "Click Save", "s1")}
    assert [event.ok for event in events[1::2]] == [True, False, False]
    assert "hunter2" not in repr(events)
