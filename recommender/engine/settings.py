"""Every number that shapes training. docs/models.md and docs/suggestions.md explain them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GraphSettings:
    dimensions: int = 64
    layers: int = 8
    learning_rate: float = 0.005
    l2: float = 0.001
    smallest_batch: int = 256
    steps_per_epoch: int = 20
    potential_positives: int = 20
    potential_positive_share: float = 0.6
    half_life_days: float = 365


@dataclass(frozen=True)
class ColdStartSettings:
    dimensions: int = 32
    learning_rate: float = 0.005
    l2: float = 0.0001
    dropout: float = 0.3
    temperature: float = 6
    negatives: int = 25
    smallest_batch: int = 256
    steps_per_epoch: int = 100
    hidden_attribute_share: float = 0.1
    half_life_days: float = 365


@dataclass(frozen=True)
class FusionSettings:
    slices: int = 7
    slice_step: float = 0.1
    """The share of the loans between one slice's cut and the next."""
    slice_length: float = 0.25
    """The share of the loans that a slice's readers are to be told of."""
    readers_per_slice: int = 3000
    scores_per_slice: int = 200_000_000
    """Readers times titles. A very large catalogue has fewer readers replayed, down to a third."""
    misses_kept: float = 0.25
    candidates_per_slice: int = 180_000
    """The most that a slice keeps for each path, which bounds the ranker's time and memory."""
    examples_for_trees: int = 600
    """With fewer, the order is a plain weighted sum."""
    trees: int = 200
    network_steps: int = 1400
    loans_per_model: int = 2_500_000
    """A model's nightly budget: epochs, times loans, times how dear the model is."""
    fewest_epochs: int = 5


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    threads: int | None = None
    """The most processor threads to use; None means one for each core."""
    device: str | None = None
    """A torch device; None means CUDA when there is one, and otherwise the processor."""

    held_out_share: float = 0.1
    most_epochs: int = 100
    patience: int = 10
    popularity_half_life_days: float = 180

    fusion: FusionSettings = FusionSettings()
    graph: GraphSettings = GraphSettings()
    cold_start: ColdStartSettings = ColdStartSettings()
