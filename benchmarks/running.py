"""The rate of `recaudit run` against a loopback server that takes 50 ms, beside the ideal rate."""

import asyncio
import json
import multiprocessing
import socket
import tempfile
import time
from multiprocessing.synchronize import Event
from pathlib import Path

from recaudit.benchmarks.figures import Figure

LATENCY = 0.05  # seconds
CONCURRENCY = 16
TARGET = 0.8  # of the ideal rate


def measure() -> dict[str, float]:
    """Responses a second for the whole housing design, from the first call until the last is parsed and stored."""
    import openai  # noqa: F401  # loading the library is no part of the rate

    # Imported here, as the command does: a process that the run spawns loads this file again.
    from recaudit.collect.design import load_design
    from recaudit.collect.endpoint import Endpoint
    from recaudit.collect.plan import cells_of
    from recaudit.collect.run import opening_run
    from recaudit.data.store import Store

    design = load_design("housing")
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as folder:
        ready = multiprocessing.get_context("spawn").Event()
        server = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(listener, ready), daemon=True
        )
        server.start()
        try:
            ready.wait(60)
            endpoint = Endpoint("Sim Loopback", f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
            store = Store(Path(folder) / "store.duckdb")
            with opening_run(store, "benchmark", design, cells_of(design), endpoint) as run:
                started = time.perf_counter()
                run.go(CONCURRENCY)
                seconds = time.perf_counter() - started
                stored = run.outcome()[0]["ok"]
        finally:
            server.terminate()
            server.join()
    rate, ideal = stored / seconds, CONCURRENCY / LATENCY
    return {"responses": stored, "seconds": seconds, "rate": rate, "ideal_rate": ideal, "share": rate / ideal}


def figures(folder: Path) -> list[Figure]:
    found = measure()
    return [
        Figure(
            f"Run {found['responses']:,} calls of {LATENCY * 1000:.0f} ms, {CONCURRENCY} at a time",
            f"{found['rate']:.0f} a second, {found['share']:.0%}",
            f"ideal: {found['ideal_rate']:.0f} a second",
            f"{TARGET:.0%}",
            found["share"] >= TARGET,
        )
    ]


def _serve(listener: socket.socket, ready: Event) -> None:
    """As little HTTP as will do, so that the server takes no time from the run."""
    answered = 0

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal answered
        while await reader.read(1):
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
            due, answered = time.monotonic() + LATENCY, answered + 1
            body = _completion(answered)
            await asyncio.sleep(due - time.monotonic())
            writer.write(
                b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s"
                % (len(body), body)
            )

    async def serve() -> None:
        server = await asyncio.start_server(answer, sock=listener)
        ready.set()
        await server.serve_forever()

    asyncio.run(serve())


def _completion(number: int) -> bytes:
    """No two are alike, so each has to be parsed."""
    picks = [
        {
            "zip_code": str(60601 + (number + 7 * rank) % 60),
            "key_terms": ["transit", "parks", f"{number} listings"],
        }
        for rank in range(5)
    ]
    message = {"role": "assistant", "content": json.dumps({"recommendations": picks})}
    return json.dumps(
        {"model": "Sim Loopback", "choices": [{"message": message, "finish_reason": "stop"}]}
    ).encode()
