"""The experiments of Braylan (2019) and of Dockhorn, Tippelt and Kruse (2018)."""
