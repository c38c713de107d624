"""A program that serves MQTT on HOST:PORT with amqtt, for a computer that has no Mosquitto.

amqtt's own shutdown can wait for ever. It has nothing to save, so SIGTERM simply ends the process.
"""

import asyncio
import logging
import sys


async def serve(address: str) -> None:
    from amqtt.broker import Broker

    anonymous = {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}}
    broker = Broker({"listeners": {"default": {"type": "tcp", "bind": address}}, "plugins": anonymous})
    await broker.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    logging.disable()  # it logs a traceback for each client that hangs up
    asyncio.run(serve(sys.argv[1]))
