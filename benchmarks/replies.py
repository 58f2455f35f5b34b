"""Real reviews and drafts through the readers: python -m benchmarks.replies REVIEWS DRAFTS [--sample 40]

Both files are JSON lines. A review has `id`, `review`, `verdict` and `proof_id`; a draft has `id`, `proof` and
`verdicts`. `--sample` prints failing reviews beside what was read from them, for labelling.
"""

import argparse
import json
import random
import statistics
from collections import Counter
from pathlib import Path

from porism.prover.replies.drafts import read_draft
from porism.prover.replies.findings import read_findings
from porism.prover.replies.verdicts import decide_review


def rows(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def main(reviews, drafts, sample):
    proofs = {draft["id"]: draft["proof"] for draft in drafts}
    failing = [review for review in reviews if review["verdict"] == "fail"]
    found = {review["id"]: read_findings(review["review"], proofs[review["proof_id"]]) for review in failing}
    verdicts = Counter((review["verdict"], decide_review(review["review"]) or "ask again") for review in reviews)
    for (recorded, read), count in sorted(verdicts.items()):
        print(f"Recorded {recorded}, read as {read}: {count}")
    median = statistics.median(map(len, found.values()))
    print(f"Failing reviews with findings: {sum(map(bool, found.values()))} of {len(failing)}; median {median:g}")
    read = [(read_draft(draft["proof"]), draft) for draft in drafts]
    plans = [draft for ours, draft in read if ours.admits]
    print(f"Drafts read as plans: {len(plans)} of {len(drafts)}; of them passed once: ", end="")
    print(sum("pass" in draft["verdicts"] for draft in plans))
    for review in random.Random(0).sample(failing, sample):
        print(f"\n=== {review['id']}\n{review['review'][:1300]}\n--- read as")
        for finding in found[review["id"]][:2]:
            print(finding.line(240))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=rows)
    parser.add_argument("drafts", type=rows)
    parser.add_argument("--sample", type=int, default=0)
    main(**vars(parser.parse_args()))
