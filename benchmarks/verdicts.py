"""What the report says of 20 random graphs for data/example.csv, with every group of scores."""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/report"))
from false_alarms import is_false_alarm, verdicts_on_random_graphs

if __name__ == "__main__":
    verdicts = verdicts_on_random_graphs(None)
    print("| verdict | of 20 random graphs |\n|---|---|")
    for findings in zip(*verdicts, strict=True):
        counts = Counter(finding.label for finding in findings).most_common()
        print(f"| {findings[0].aspect} | {'; '.join(f'{n} {label}' for label, n in counts)} |")
    print(f"| an alarm, or called useful | {sum(map(is_false_alarm, verdicts))} |")
