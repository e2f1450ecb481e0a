from tests.rig.site import Reply

SCRIPT = {"Content-Type": "text/javascript"}


async def test_a_shared_workers_script_is_not_waited_for_and_a_pages_own_is(stage, site):
    site["/"] = "<script src=/app.js></script>"
    site["/app.js"] = Reply(
        "new SharedWorker('/worker.js').port.onmessage = () => (window.heard = true)", headers=SCRIPT
    )
    site["/worker.js"] = Reply("onconnect = (event) => event.ports[0].postMessage(1)", headers=SCRIPT)

    async with stage.surface() as surface:
        await surface.tabs.current.goto(site.url)
        await surface.tabs.current.wait_for_function("window.heard")

        assert (surface.activity.requests, surface.activity.pending) == (2, 0)
