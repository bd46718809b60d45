"""The command line: argument parsing and printing. Commands import late, to start fast."""
