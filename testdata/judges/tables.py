"""Loads CSV files with one call of pandas each, and prints their shapes.

Usage: tables.py FILE...
"""

import sys

import pandas

if __name__ == "__main__":
    for name in sys.argv[1:]:
        frame = pandas.read_csv(name, comment="#")
        print(len(frame), len(frame.columns), len(frame.select_dtypes("number").columns))
