import attrs

from wherry.api import Bus, Event, Resync
from wherry.core.bus import QUEUE_LENGTH


@attrs.frozen
class Ping(Event):
    kind = "ping"
    count: int


@attrs.frozen
class Other(Event):
    kind = "other"


async def test_subscribers_get_their_kinds_numbered_and_in_order():
    bus = Bus()
    bus.publish(Ping(0))
    with bus.subscribe(Ping) as pings:
        for event in (Ping(1), Other(), Ping(2)):
            bus.publish(event)
        got = [await anext(pings), await anext(pings)]
    assert [(each.number, each.event) for each in got] == [(2, Ping(1)), (4, Ping(2))]


async def test_only_a_subscriber_that_overflows_is_told_to_resync():
    bus = Bus()
    with bus.subscribe(Ping) as slow, bus.subscribe(Ping) as quick:
        for count in range(QUEUE_LENGTH + 2):
            bus.publish(Ping(count))
            assert (await anext(quick)).event == Ping(count)
        assert (await anext(slow)).event == Resync()
        assert (await anext(slow)).event == Ping(QUEUE_LENGTH + 1)
