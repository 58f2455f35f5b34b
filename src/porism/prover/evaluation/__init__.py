"""`porism eval`: measures Porism and the bare model on public data sets. The way in is `running.evaluate`."""
