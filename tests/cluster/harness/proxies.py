"""A network between controllers that can be cut, made of one loopback proxy for each."""

import asyncio
import contextlib
import functools
import re
from collections.abc import Iterable, Sequence

from tests.cluster.harness.background import Background
from tests.cluster.harness.node import Node
from tests.cluster.harness.ports import free_ports

# The client id in the first request, which is how both kinds of node name themselves.
CALLER = re.compile(rb"raft-client-(\d)")


class Proxies(Background):
    """Points the nodes of a static quorum, which must not have started, at one another's proxy.

    Across a cut nothing arrives and nothing is refused. What was sent arrives once it heals.
    """

    def __init__(self, nodes: Sequence[Node]) -> None:
        super().__init__(lambda: asyncio.run(self._serve()))
        self._ports = dict(zip(nodes, free_ports(len(nodes)), strict=True))
        self._cut: frozenset[tuple[int, int]] = frozenset()
        voters = ",".join(f"{node.id}@127.0.0.1:{port}" for node, port in self._ports.items())
        for node, port in self._ports.items():
            advertised = f"CONTROLLER://127.0.0.1:{port}"
            node.configure({"controller.quorum.voters": voters, "advertised.listeners": advertised})

    def cut_off(self, side: Iterable[Node], one_way: bool = False) -> None:
        """From the others. With `one_way` it still hears them."""
        inside = {node.id for node in side}
        outward = {(a, node.id) for a in inside for node in self._ports if node.id not in inside}
        self._cut = frozenset(outward if one_way else outward | {(b, a) for a, b in outward})

    def heal(self) -> None:
        self._cut = frozenset()

    async def _serve(self) -> None:
        async with contextlib.AsyncExitStack() as servers:
            for node, port in self._ports.items():
                relay = functools.partial(self._relay, node)
                await servers.enter_async_context(
                    await asyncio.start_server(relay, "127.0.0.1", port)
                )
            await asyncio.to_thread(self._done.wait)

    async def _relay(
        self, node: Node, from_caller: asyncio.StreamReader, to_caller: asyncio.StreamWriter
    ) -> None:
        with contextlib.closing(to_caller), contextlib.suppress(OSError, asyncio.CancelledError):
            from_node, to_node = await asyncio.open_connection("127.0.0.1", node.port)
            with contextlib.closing(to_node):
                first = await from_caller.read(1 << 16)
                caller = int(named[1]) if (named := CALLER.search(first)) else 0
                await asyncio.gather(
                    self._carry((caller, node.id), from_caller, to_node, first),
                    self._carry((node.id, caller), from_node, to_caller),
                )

    async def _carry(
        self,
        way: tuple[int, int],
        source: asyncio.StreamReader,
        sink: asyncio.StreamWriter,
        first: bytes = b"",
    ) -> None:
        with contextlib.closing(sink), contextlib.suppress(OSError):
            while data := first or await source.read(1 << 16):
                while way in self._cut:
                    await asyncio.sleep(0.02)
                sink.write(data)
                await sink.drain()
                first = b""
