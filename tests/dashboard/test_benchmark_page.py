import pandas as pd
import pytest
from playwright.sync_api import expect

import stclib
from tests.browsing import download, go_to, press, upload, visit
from tests.made import markup_frame, random_frame


def test_upload_corpora_run_leave_return_and_download(new_page, address, tmp_path):
    paths = [tmp_path / name for name in ("![i](i.png) a.csv", "b.csv", "empty.csv")]
    for path, frame in zip(paths, [markup_frame(), random_frame(0, signal=0.05), pd.DataFrame()], strict=True):
        frame.to_csv(path, index=False)
    page = new_page()
    visit(page, f"{address}/Benchmark")
    expect(page.get_by_text("Too few corpora").first).to_be_visible()
    upload(page, "benchmark_upload", paths)
    press(page, "Run the benchmark")
    expect(page.get_by_text("empty.csv failed and is left out").first).to_be_visible()
    go_to(page, "Method")
    go_to(page, "Benchmark")
    saved = pd.read_csv(download(page, "benchmark.csv", tmp_path), index_col=0)
    expected = stclib.benchmark(paths, ["tfidf", "itc", "improved-itc", "contrast-itc"])
    assert saved.index.tolist() == list(expected.scores)
    assert saved.iloc[:, :4].to_numpy() == pytest.approx(expected.table.to_numpy())
    leader, rank = next(iter(expected.mean_ranks.items()))
    expect(page.get_by_label(f"{leader}: mean rank {rank:.2f}", exact=True)).to_be_visible()
