"""auxtag against its peers: `python -m benchmarks.speed` and `python -m benchmarks.accuracy`."""
