"""From a table of text to a graph: its columns, layout, numbers, dates and bins."""
