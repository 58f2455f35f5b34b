"""What one worker costs, counted at the server with tool schemas included: python -m benchmarks.pipeline"""

import json
import time
from os.path import commonprefix

from benchmarks.scenes import FAILING_REVIEW, PROOF, LemmaMill, delayed, scratch
from tests.support.command import porism
from tests.support.prover import PASS, asked_again, cast, draft, make_workspace, of_role, running, wait_for
from tests.support.scripted import Reply, ScriptedServer


def in_series(requests):
    """The longest chain of requests in which each starts after the one before it has finished."""
    depths = []
    for request in sorted(requests, key=lambda r: r.started):
        depths.append(
            (request, 1 + max((d for r, d in depths if r.finished and r.finished <= request.started), default=0))
        )
    return max(depth for _, depth in depths)


def same_start(one, other):
    return len(commonprefix([one, other]))  # noqa: RUF071 These are not paths.


def cacheable(requests):
    """The share of prompt text, tools first, that is the start of an earlier request. A cache can serve no more."""
    texts = [json.dumps([request.body.get("tools"), request.messages]) for request in requests]
    shared = (max((same_start(text, old) for old in texts[:at]), default=0) for at, text in enumerate(texts))
    return sum(shared) / sum(map(len, texts))


def one_worker(**roles):
    return cast(generator=draft(proof=PROOF), reviser=draft(proof=PROOF.replace("Take", "Pick")), **roles)


def measure(label, script):
    with scratch() as folder, ScriptedServer(delayed(script, 1)) as server:
        assert porism("solve", make_workspace(folder), "--workers", 1, env=server.env).code == 0
    requests, size = server.requests, sum(request.size for request in server.requests)
    print(f"{label}: {len(requests)} requests, {in_series(requests)} in series, {size:,} characters")
    verifiers = of_role(requests, "verifier")
    print(f"  Repeats the start of an earlier request: {cacheable(requests):.0%}; verifiers {cacheable(verifiers):.0%}")


def killed():
    script = one_worker(verifier_stepwise=[Reply(PASS, delay=100), PASS])
    with scratch() as folder, ScriptedServer(script) as server:
        with running("solve", make_workspace(folder), "--workers", 1, env=server.env):
            wait_for(lambda: sum(bool(request.finished) for request in server.requests) >= 5)
            time.sleep(1)
        first = list(server.requests)
        assert porism("solve", folder, "--workers", 1, env=server.env).code == 0
    again = asked_again(first, server.requests[len(first) :])
    print(f"Replies finished a second before kill -9 that were requested again: {len(again)} of 5")


def curator_share(workers=40):
    with scratch() as folder, ScriptedServer(delayed(LemmaMill(workers, 2).script, 0.1)) as server:
        porism("solve", make_workspace(folder), env=server.env)
    curator = of_role(server.requests, "curator")
    share = sum(r.size for r in curator) / sum(r.size for r in server.requests)
    print(f"Curator: {len(curator)} requests for {workers} workers, {share:.1%} of all prompt text")


if __name__ == "__main__":
    measure("Passes at once", one_worker())
    measure("Fails once, is revised", one_worker(verifier_stepwise=[FAILING_REVIEW, PASS]))
    killed()
    curator_share()
