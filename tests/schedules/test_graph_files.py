import gzip
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
import scipy.io

import playchain
from playchain import InputError
from playchain.spaces.graph_files import read_graph
from playchain.sweeps.cluster import parcel_of
from playchain.sweeps.definition import read_definition
from playchain.sweeps.job import Runner
from playchain.sweeps.pools import job_of
from playchain.sweeps.validation import Sweep
from playchain.workspace.plan import make_plan

PLAIN, WEIGHTED = [(0, 1, 1), (1, 2, 1)], [(0, 1, 1), (1, 2, 2.5)]
NAMES = ["Zoë", "New York", "NA"]
GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>{}
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="Weight" attr.type="double"><default>2.5</default></key>
<graph edgedefault="undirected"><node id="Zoë"/><node id="New York"/><node id="NA"/>
<edge source="Zoë" target="New York"><data key="w">1</data></edge><edge source="NA" target="New York"/>
</graph></graphml>"""


def links_of(graph):
    links = graph.as_mesa(None).G.edges(data="weight", default=1)
    return [(graph.nodes.index(first), graph.nodes.index(second), weight) for first, second, weight in links]


@pytest.mark.filterwarnings("ignore:Random number generator")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("text", "nodes", "links"),
    [
        ("# FromNodeId\tToNodeId\n30\t10\n10\t30\n10\t20\n20\t10\n20\t20\n", [30, 10, 20], PLAIN),
        ("% sym weighted\n 1  2 1 1700000000\n\n 2  3 2.5 1700000001", [1, 2, 3], WEIGHTED),
        ("1 2 {}\n2 3 {'colour': 'dark red', 'weight': 2.5}\n", [1, 2, 3], WEIGHTED),
        ("007,7\n7,8\n", ["007", "7", "8"], PLAIN),
        ("person,friend\n1,2\n2,3\n", [1, 2, 3], PLAIN),
        ("Id,Target,Source,Weight\n0,New York,Zoë,1\n1,NA,New York,2.5\n", NAMES, WEIGHTED),
        ("Who knows whom;;\n;;\nfrom;to;weight\nZoë;New York;1\nNew York;NA;2,5\n;;\n", NAMES, WEIGHTED),
        ("Zoë\tNew York\nNew York\tNA\n", NAMES, PLAIN),
        ('Zoë "New York"\n"New York" NA\n', NAMES, PLAIN),
        (
            'Creator "me"\ngraph\n[\nnode [ id 5 label "Zoë" ]\nnode [ id 4 label "New York" ]\n'
            'node [ id 3 label "NA" ]\n'
            "edge [ source 5 target 4 ]\nedge [ source 4 target 5 ]\nedge [ source 4 target 3 value 2.5 ]\n]",
            NAMES,
            WEIGHTED,
        ),
        (GRAPHML.format(""), NAMES, WEIGHTED),
        (
            '% a note\n*Vertices 3\n1 Zoë\n2 "New York" 0.1 0.2\n3 "NA"\n*Arcs\n*Edges\n1 2\n2 3 2.5 c Blue',
            NAMES,
            WEIGHTED,
        ),
        ("*vertices 3\n*edgeslist\n2 1 3\n", [1, 2, 3], PLAIN),
        ('*Vertices 3\n1 "x"\n2 "x"\n3 "y"\n*Matrix\n0 1 0\n1 0 2.5\n0 2.5 0', [1, 2, 3], WEIGHTED),
        ("%MatrixMarket matrix coordinate pattern symmetric \n% a note\n4 4 2\n2 1\n3 2 ", [1, 2, 3, 4], PLAIN),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_graph_as_it_is_published(folder, text, nodes, links, encoding):
    (folder / "graph.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    graph = read_graph(folder / "graph.txt")
    assert (graph.nodes, links_of(graph), graph.remarks) == (nodes, links, [])


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("club.edges", nx.write_edgelist),
        ("club.txt.gz", nx.write_weighted_edgelist),
        ("club.csv", lambda graph, name: nx.to_pandas_edgelist(graph).to_csv(name)),
        ("club.gml", nx.write_gml),
        ("club.graphml", nx.write_graphml),
        ("club.net", nx.write_pajek),
        ("club.mtx", lambda graph, name: scipy.io.mmwrite(name, nx.to_scipy_sparse_array(graph))),
    ],
)
@pytest.mark.filterwarnings("ignore:Node attribute", "ignore:Edge attribute")
def test_what_other_libraries_write_is_the_same_graph(name, save):
    club = nx.convert_node_labels_to_integers(nx.karate_club_graph(), first_label=1)
    save(club, name)
    space = make_plan("ipd_spatial", {"space": Path(name), "weights": True}).settings["space"]
    read = playchain.Simulation("ipd_spatial", space=name, weights=True).grid.G
    assert (space.size, nx.utils.edges_equal(read.edges(data="weight"), club.edges(data="weight"))) == (34, True)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.txt", "# nothing\n", "g.txt: no line has a link"),
        ("g.txt", "1 2\n\n3\n", "g.txt:3: a link needs two nodes"),
        ("g.txt", "1 1\n", "at least 2 nodes"),
        ("g.txt", "Rome Paris\nParis New York\n", 'g.txt:2: after its two nodes a link may have a weight, not "York"'),
        ("g.txt", "1 2 3 4 5\n2 3\n", "g.txt:1: this line has more than 4 values"),
        ("g.csv", "source,target\n1,2\n2,3,4\n", "g.csv:3: this line has more than 2 values"),
        ("g.csv", "person,friend\nann,bob\n", 'g.csv:1: "person" and "friend" could be a header or a link'),
        ("g.csv", "target,weight\na,1\nb,2\n", "g.csv:1: the header needs a column for each end"),
        ("g.csv", "0,1,1\n1,0,0\n1,0,0\n", "looks like an adjacency matrix"),
        ("g.csv", ",a,b\na,0,1\nb,1,0\n", "looks like an adjacency matrix"),
        ("g.csv", 'source,target\n"a,b\n', "never closed"),
        ("g.csv", "source,target,weight\na,b,1\nb,c,heavy\n", 'between "b" and "c" on line 3 must be a number'),
        ("g.txt", "1 2 3\n2 1 4\n", "g.txt: the weights cannot be used: .* two weights"),
        ("g.json", "{}", "not read from .json"),
        ("g.gml", "graph [ node [ id 1 ]", "g.gml: this is not valid GML"),
        ("g.graphml", "<graphml><graph>", "g.graphml: this is not valid GraphML"),
        ("g.graphml", GRAPHML.format('\n<!DOCTYPE g [<!ENTITY e SYSTEM "g.graphml">]>'), "g.graphml:2: XML entities"),
        ("g.net", "*Vertices 2\n*Edges\n1 2\n1 3\n", "g.net:4: a link is two numbers of vertices, from 1 to 2"),
        ("g.net", "*Vertices 2\n1 a\n", "Is it cut short"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 2 1\n", "square"),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 1\n", "not valid Matrix Market"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_graph_is_refused(write, name, text, message):
    write(name, text)
    with pytest.raises(InputError, match=message):
        make_plan("ipd_spatial", {"space": name, "weights": True})


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("# Directed graph\n1 2\n2 3\n", "whose links have directions"),
        ("*Vertices 2\n*Arcs\n1 2\n", "whose links have directions"),
        ("who whom\nann bob\n", 'line 1 was read as a link between "who" and "whom"'),
        ("1 2 3\n2 1 4\n", "weights on its links, which were ignored"),
    ],
)
def test_what_is_set_aside_gets_a_note(write, text, note):
    write("g.txt", text)
    assert [note in found for found in make_plan("ipd_spatial", {"space": "g.txt"}).notes] == [True]


def test_the_file_travels_with_the_run(write, cli, folder):
    content = gzip.compress(b"a b 1\nb c 9\n")
    write("lab/simulations/mine.yaml", "schedule: spatial\nagents: [cooperator, defector]\nglobals: {space: g.txt.gz}")
    (folder / "lab" / "g.txt.gz").write_bytes(content)
    first = playchain.run("mine", workspace="lab", weights=True, steps=2, out="run")
    (folder / "lab" / "g.txt.gz").unlink()
    moved = Path("run").rename("moved")
    assert [path.read_bytes() for path in (moved / "workspace" / "inputs").iterdir()] == [content]
    assert "a graph of 3 nodes" in cli("report", moved).out
    first.folder = moved
    pd.testing.assert_frame_equal(playchain.run(moved).table("grid"), first.table("grid"))


def test_the_files_travel_with_a_sweep_and_must_not_change(write, folder):
    files = [write("pair.txt", "1 2\n"), write("path.txt", "1 2\n2 3\n3 4\n")]
    settings = {"agents": {"cooperator": 3, "defector": 1}, "steps": 1, "workers": 0, "out": "out", "resume": True}
    assert playchain.sweep("ipd_spatial", {"space": files}, **settings).summary.error.isna().all()
    copies = (folder / "out" / "workspace" / "inputs").iterdir()
    assert {path.read_bytes() for path in copies} == {path.read_bytes() for path in files}
    write("pair.txt", "1 3\n")
    with pytest.raises(InputError, match=r"pair\.txt has changed since this sweep began"):
        playchain.sweep("ipd_spatial", {"space": files}, **settings)


def test_another_machine_reads_its_own_copy(write, folder):
    file = write("path.txt", "1 2\n2 3\n")
    sweep = Sweep(read_definition("ipd_spatial", {"vary": {"steps": [1]}}, {"space": "path.txt"}))
    parcel, job = parcel_of(sweep, "auto"), job_of(sweep, "auto")
    file.unlink()
    stand_ins = {
        text: str(write(f"far/{name}", parcel.files[name].decode())) for text, name in parcel.stand_ins.items()
    }
    assert Runner(job, job.workspace(folder / "far", stand_ins)).run([({"steps": 1}, 0)]).outcomes[0].error is None
