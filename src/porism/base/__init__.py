"""What every part needs: errors, settings, text decoding, atomic writes, locks and confined paths."""
