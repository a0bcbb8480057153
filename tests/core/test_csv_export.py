import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import playchain
from playchain.base.tables import labels_of, to_frame
from playchain.storage.csv_export import as_text, csv_text

ROWS = 6
TEXTS = st.lists(st.text('ab,"\n =-é', max_size=4), min_size=ROWS, max_size=ROWS)
NUMBERS = arrays(st.sampled_from([np.float64, np.float32, np.int64, np.int8, np.uint32, np.bool_]), ROWS)


def by_pandas(frame):
    texts = {name: frame[name].astype(object).map(as_text) for name in frame.select_dtypes(exclude=["number", "bool"])}
    return frame.assign(**texts).to_csv(index=False, lineterminator="\n")


@given(st.lists(NUMBERS | TEXTS | TEXTS.map(labels_of), min_size=1, max_size=4))
def test_columns_and_frames_are_written_as_pandas_writes_them(columns):
    table = {f"column {number}": column for number, column in enumerate(columns)}
    assert csv_text(table) == csv_text(to_frame(table)) == by_pandas(to_frame(table))


def test_what_is_missing_is_an_empty_cell():
    frame = pd.DataFrame(
        {
            "float": [-0.0, np.nan, 0.0],
            "whole": pd.array([1, None, 3], dtype="Int64"),
            "truth": pd.array([True, None, False], dtype="boolean"),
            "name": pd.Categorical(["=1", None, "b"]),
            "=any": [[1, 2], None, 2.5],
        }
    )
    assert csv_text(frame) == "float,whole,truth,name,'=any\n-0.0,1,True,'=1,\"[1, 2]\"\n,,,,\n0.0,3,False,b,2.5\n"


def test_an_agent_called_agent_keeps_its_column_of_the_matrix(folder):
    agents = [{"agent": "defector", "name": "agent"}, "cooperator"]
    playchain.run({"schedule": "round_robin", "agents": agents}, out="run")
    assert (folder / "run" / "matrix.csv").read_text() == "agent,agent,cooperator\nagent,,5.0\ncooperator,0.0,\n"
