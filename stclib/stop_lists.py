"""Short stop lists of function words. Negations (with the t of "don't") stay: they often decide a class."""

import re
from collections import Counter
from collections.abc import Iterable

from stclib.errors import StclibError

_WORDS = {
    "english": """a about after all also am an and any are as at be because been before being between both but
        by can could d did do does doing during each for from had has have having he her here hers him his how
        i if in into is it its itself ll m may me might more most much my of on or other our ours over re s
        shall she should so some such than that the their theirs them then there these they this those through
        to under until upon us ve very was we were what when where which while who whom whose why will with
        would you your yours""",
    "chinese": """的 了 着 过 地 得 是 在 和 与 及 或 而 并 也 都 就 又 还 把 被 对 从 向 于 为 以 之 其 这 那 此 该
        我 你 他 她 它 我们 你们 他们 这个 那个 这些 那些 一个 吗 呢 吧 啊 等 将 所 但 但是 因为 所以 如果 以及""",
    "french": """à au aux avec c ce ces cet cette d dans de des du elle elles en est et été être eux il ils j je
        l la le les leur leurs lui m ma mais me mes mon nos notre nous on ont ou où par pour qu que qui s sa se
        ses son sont sur t ta te tes ton tu un une vos votre vous y a""",
    "german": """aber als am an auch auf aus bei bis das dass dem den der des die dies diese dieser du durch ein
        eine einem einen einer eines er es für haben hat ich ihr ihre im in ist mit nach oder sein seine sich sie
        sind so über um und vom von vor war wie wir wird werden wurde zu zum zur""",
    "spanish": """a al como con de del desde el él ella ellos en entre era es esa ese esta está este fue ha han
        la las le les lo los me mi nos o para pero por que se ser sobre son su sus te tu un una unas unos y ya yo""",
}
STOP_LISTS = {language: tuple(sorted(set(words.split()))) for language, words in _WORDS.items()}


def stop_list(words: str | Iterable[str] | None) -> tuple[str, ...]:
    """A built-in list by its name, or the given words, sorted."""
    if words is None:
        return ()
    if isinstance(words, str):
        if words not in STOP_LISTS:
            raise StclibError(f"stop_words must be a list of words or one of {', '.join(STOP_LISTS)}; got {words!r}.")
        return STOP_LISTS[words]
    listed = list(words) if isinstance(words, Iterable) else [words]
    if not all(isinstance(word, str) for word in listed):
        raise StclibError(f"stop_words must be a list of words; got {words!r}.")
    return tuple(sorted({word.strip() for word in listed} - {""}))


def typed_words(text: str) -> tuple[str, ...]:
    """A stop list as people type it: words parted by commas, spaces or lines."""
    return stop_list(text.replace(",", " ").replace("，", " ").split())


def list_name(words: tuple[str, ...]) -> str | None:
    return next((name for name, listed in STOP_LISTS.items() if listed == words), None)


def likely_language(text: str) -> str:
    """The built-in list that stops most of this text."""
    words = Counter(re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+", text.lower()))
    return max(STOP_LISTS, key=lambda language: sum(words[word] for word in STOP_LISTS[language]))
