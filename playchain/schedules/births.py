"""Replacing individuals from within a kernel. All of a step's children can be conceived before any is delivered."""

from typing import Any

import numpy as np

from playchain.chain.blueprint import Blueprint
from playchain.chain.habitat import BIRTH, habitat_at
from playchain.chain.records import SEAT
from playchain.episodes.habitat import Habitat
from playchain.episodes.population import Population
from playchain.games.draws import fraction, subkey
from playchain.native import ArrayOf, Callback, Layout, call, copy_bytes, struct_at
from playchain.native.structs import WORD

NURSERY = Layout(
    "nursery",
    {
        **dict.fromkeys(("release", "row_size", "staging", "stand_in", "kinds", "habitat", "key"), int),
        "mutation": float,
        "mutants": ArrayOf("float64", 2),
        # By blueprint:
        **dict.fromkeys(("images", "sizes", "strides", "gene_starts"), ArrayOf("int64")),
        **dict.fromkeys(("heritable", "born", "distinct"), ArrayOf("bool")),
        "gene_places": ArrayOf("int64"),
        # By individual:
        **dict.fromkeys(("blueprints", "sources", "next_blueprints", "next_types"), ArrayOf("int64")),
    },
)
"""A `born` blueprint has a birth pass. A child of a `distinct` one differs from any of its kind that it replaces.

`gene_places` lists, blueprint by blueprint, where the words lie that a child inherits even if it is not `heritable`.
`mutants`, if it has rows, holds for each type of parent the running total of the chances of each other type of child.
"""


def new_nursery(
    population: Population,
    habitat: Habitat | None = None,
    *,
    inherit: bool,
    mutation: float,
    mutants: np.ndarray | None = None,
) -> Any:
    blueprints, places = population.blueprints, len(population) + 1
    born = np.array([bool(item.kind.passes & BIRTH) for item in blueprints])
    lasting = [bool(item.kind.rates or item.kind.lasting_fields or population.customised) for item in blueprints]
    heritable = (born | lasting) & inherit
    genes = [_places_of_genes(item, population.copies(item)) for item in blueprints]
    staging = np.empty_like(population.memory) if any(heritable) or any(genes) else population.memory[:0]
    release = Callback(population.release_one, (int,))
    nursery = NURSERY.new(
        release=release.address if any(item.kind.resources for item in blueprints) else 0,
        row_size=population.memory.nbytes // places,
        staging=staging.ctypes.data,
        stand_in=population.outsider,
        kinds=population.type_count,
        mutation=mutation if mutants is None else mutants.max(),
        mutants=np.zeros((0, 0)) if mutants is None else mutants.cumsum(axis=1),
        images=np.array([image.ctypes.data for image in population.images]),
        sizes=np.array([image.nbytes for image in population.images]),
        strides=population.blueprint_strides,
        gene_starts=np.cumsum([0, *map(len, genes)]),
        gene_places=np.array([place for places in genes for place in places], dtype=np.int64),
        heritable=heritable,
        born=born,
        distinct=heritable | born,
        habitat=habitat.record._address if habitat and born.any() else 0,
        blueprints=population.blueprint_numbers,
        **{name: np.zeros(places, dtype=np.int64) for name in ("sources", "next_blueprints", "next_types")},
    )
    vars(nursery)["_kept_alive"] = release, staging, population.images
    return nursery


def _places_of_genes(blueprint: Blueprint, copies: int) -> list[int]:
    return [
        copy * blueprint.size + blueprint.offset_of(name) + place
        for copy in range(copies)
        for name in blueprint.kind.genes
        for place in range(0, blueprint.empty_member(name).nbytes, WORD)
    ]


def conceive(arena: Any, nursery: Any, child: int, parent: int, key: int) -> None:
    """Plan a child of the parent in this place, or by chance a newborn of another type."""
    nursery.sources[child], nursery.key = 0, key
    mutant = mutant_of(nursery, arena.types[parent], child, key) if nursery.mutation else nursery.kinds
    if mutant < nursery.kinds:
        plan_newborn(nursery, child, mutant)
    elif parent != child:
        plan_child(arena, nursery, child, parent)


def mutant_of(nursery: Any, parent_type: int, child: int, key: int) -> int:
    """Its type, or the number of types if the child is no mutant."""
    draw, other = fraction(subkey(key, child)), 0
    if len(nursery.mutants):
        while other < nursery.kinds and draw >= nursery.mutants[parent_type, other]:
            other += 1
        return other
    if nursery.kinds == 1 or draw >= nursery.mutation:
        return int(nursery.kinds)
    other = int(fraction(subkey(key, -1 - child)) * (nursery.kinds - 1))
    return other + (other >= parent_type)


def plan_child(arena: Any, nursery: Any, child: int, parent: int) -> None:
    number = nursery.blueprints[parent]
    nursery.next_types[child], nursery.next_blueprints[child] = arena.types[parent], number
    nursery.sources[child] = nursery.images[number]
    if nursery.heritable[number]:
        nursery.sources[child] = nursery.staging + child * nursery.row_size
        copy_bytes(nursery.sources[child], arena.addresses[parent], nursery.sizes[number])
    elif nursery.gene_starts[number] < nursery.gene_starts[number + 1]:
        embryo = nursery.sources[child] = nursery.staging + child * nursery.row_size
        copy_bytes(embryo, nursery.images[number], nursery.sizes[number])
        for gene in range(nursery.gene_starts[number], nursery.gene_starts[number + 1]):
            copy_bytes(embryo + nursery.gene_places[gene], arena.addresses[parent] + nursery.gene_places[gene], WORD)


def plan_newborn(nursery: Any, child: int, own_type: int) -> None:
    nursery.next_types[child] = nursery.next_blueprints[child] = own_type
    nursery.sources[child] = nursery.images[own_type]


def deliver(arena: Any, nursery: Any, child: int) -> None:
    if nursery.sources[child]:
        install(
            arena, nursery, child, nursery.sources[child], nursery.next_blueprints[child], nursery.next_types[child]
        )
        if nursery.habitat:
            habitat = habitat_at(nursery.habitat)
            struct_at(SEAT, habitat.seat).episode = arena.episode
            inherited = nursery.sources[child] != nursery.images[nursery.next_blueprints[child]]
            call(habitat.bear, habitat, child, subkey(subkey(nursery.key, child), BIRTH), int(inherited))


def install(arena: Any, nursery: Any, place: int, source: int, blueprint: int, own_type: int) -> None:
    if nursery.release:
        call(nursery.release, place)
    copy_bytes(arena.addresses[place], source, nursery.sizes[blueprint])
    arena.types[place], arena.strides[place], nursery.blueprints[place] = (
        own_type,
        nursery.strides[blueprint],
        blueprint,
    )


def make_double(arena: Any, nursery: Any, individual: int) -> int:
    """A copy to play against, which shares nothing with the individual and is thrown away."""
    source, blueprint = arena.addresses[individual], nursery.blueprints[individual]
    install(arena, nursery, nursery.stand_in, source, blueprint, arena.types[individual])
    return int(nursery.stand_in)
