"""Run by meaning_speed.py, in an environment that has the peer. Prints the seconds taken, and saves the vectors."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

name, texts_file, vectors_file = sys.argv[1:]
texts = json.loads(Path(texts_file).read_text(encoding="utf-8"))
model = SentenceTransformer(name, device="cpu")
model.max_seq_length = 128
model.encode(texts[:8])
started = time.perf_counter()
vectors = model.encode(texts, normalize_embeddings=True)
print(time.perf_counter() - started)
np.save(vectors_file, vectors)
