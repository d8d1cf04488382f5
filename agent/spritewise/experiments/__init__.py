"""The papers' experiments, and the benchmarks."""
