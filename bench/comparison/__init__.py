"""What bench/compare runs: Ikada, its peers and the floor, side by side."""
