"""One self-contained HTML page, and its tables as text, built from result records alone."""

from tggbench.report.page import report_paths, write_report
from tggbench.report.records import read_results, records_of

__all__ = ["read_results", "records_of", "report_paths", "write_report"]
