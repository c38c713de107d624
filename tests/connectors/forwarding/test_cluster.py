"""Three gateways, one InfluxDB, and a real cluster of three brokers."""

import asyncio
import json
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from gateway.model.address import Address
from gateway.mqtt.connection import Session, stay_connected
from tests.cluster import Cluster
from tests.live import Client, wait_until
from tests.relay import Relay
from tests.servers import HOST, free_port

SITES = ("east", "north", "west")
A_ROUND = 20  # emergencies at each site


@contextmanager
def head_office(port):
    """A subscriber with a lasting session. Gives the (site, id, revision) of each event that it hears."""
    heard, subscribed, loop = [], threading.Event(), asyncio.new_event_loop()

    async def listen(connection):
        if not subscribed.is_set():
            await connection.subscribe("tunnel/+/alerts/#")
            subscribed.set()
        while messages := await connection.receive():
            heard.extend(key(json.loads(message.payload)) for message in messages)
            connection.acknowledge(messages)

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    task = loop.create_task(stay_connected(Address(HOST, port, may_speak_mqtt5=False), Session("hq"), listen))
    thread = threading.Thread(target=run)
    thread.start()
    try:
        wait_until(subscribed.is_set)
        yield heard
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()


def key(event):
    return event["site"], event["id"], event["revision"]


def forward_to(ports):
    return f"[forward]\nurls = {[f'mqtt://{HOST}:{port}' for port in ports]}\n"


@pytest.mark.long
def test_every_alert_arrives_through_a_killed_node_and_a_cut_link(new_gateway, mosquitto, influxdb, tmp_path):
    with ExitStack() as stack:
        nodes = stack.enter_context(Cluster(tmp_path)).nodes
        links = [stack.enter_context(Relay(node.port)) for node in nodes]
        ports = [link.port for link in links]
        gateways = {}
        for first, site in enumerate(SITES):  # each begins on a node of its own
            config = f'site = "{site}"\n[influxdb]\nurl = "{influxdb.url}"\n'
            config += forward_to(ports[first:] + ports[:first])
            gateways[site] = new_gateway(config, mosquitto, start=False)
        heard = stack.enter_context(head_office(nodes[2].port))
        for gateway in gateways.values():
            gateway.start(wait=False)
        for gateway in gateways.values():
            gateway.wait_until_healthy()
        tags = {site: stack.enter_context(Client(mosquitto.port, site)) for site in SITES}

        def press(numbers):
            for number in numbers:
                for site in SITES:
                    tags[site].send(f"w{number}", {"sos": True}, "event")

        def raised_on_site(count):
            wait_until(lambda: all(len(tag.alerts(kind="sos")) >= count for tag in tags.values()))
            return {key(event) for tag in tags.values() for event in tag.alerts()}

        def all_arrive(events):
            wait_until(lambda: events <= set(heard), lambda: f"{len(events - set(heard))} are missing")

        press(range(A_ROUND))
        all_arrive(raised_on_site(A_ROUND))

        press(range(A_ROUND, A_ROUND + 5))
        nodes[0].kill()
        press(range(A_ROUND + 5, 2 * A_ROUND))
        all_arrive(raised_on_site(2 * A_ROUND))

        nowhere = free_port()
        for link in links:
            link.target_port = nowhere
            link.cut()
        before = raised_on_site(2 * A_ROUND)
        press(range(2 * A_ROUND, 3 * A_ROUND))
        everything = raised_on_site(3 * A_ROUND)  # so the site's own alarms did not wait
        gateways["west"].wait_for_rows("alerts", 3 * A_ROUND, kind="sos")
        gateways["west"].kill()  # what it owes now is in its record alone
        gateways["west"].start()
        assert not (everything - before) & set(heard)
        for link, node in zip(links, nodes, strict=True):
            link.target_port = node.port
        all_arrive(everything)
        print(f"{len(everything)} events, {len(heard) - len(set(heard))} repeats")

        query = "SELECT count(id) FROM alerts WHERE kind = 'sos' GROUP BY site"
        wanted = dict.fromkeys(SITES, 3 * A_ROUND)
        wait_until(lambda: {row["site"]: row["count"] for row in influxdb.query(query)} == wanted)
