"""One call of a ``Worker`` for a driver elsewhere, with which stdin is a connection.

A Dask worker is a daemon, so it cannot start such a child itself.
"""

from contextlib import closing
from multiprocessing.connection import Connection
from typing import Any

from tggbench.experiments.running.isolation import Worker, WorkFailedError

_ANSWER_SECONDS = 600


def main() -> None:
    driver = Connection(0)
    work, limits, arguments = driver.recv()

    def answer(question: Any) -> Any:
        driver.send(("question", question))
        if not driver.poll(_ANSWER_SECONDS):
            raise WorkFailedError("The driver did not answer.")
        return driver.recv()

    with closing(Worker(work, limits)) as worker:
        try:
            reply = "done", worker.call(*arguments, answer=answer)
        except WorkFailedError as error:
            reply = "failed", str(error)
    driver.send(reply)


if __name__ == "__main__":
    main()
