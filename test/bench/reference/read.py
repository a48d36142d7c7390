"""pandas.read_csv on clean price files, up to a table of dates by securities, with no screens.

    python read.py wide|long|each FILE...
"""
import json
import sys
import time

import pandas as pd

layout, *paths = sys.argv[1:]
start = time.perf_counter()
tables = [pd.read_csv(path, index_col=0, keep_default_na=False, na_values=[""]) for path in paths]
if layout == "long":
    tables[0].pivot(columns="ticker", values="close")
if layout == "each":
    pd.concat(tables, axis=1)
print(json.dumps({"elapsedMs": round((time.perf_counter() - start) * 1e3, 1)}))
