"""What people call each column, and the parts of a split."""

import re
import unicodedata

NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")  # or a date


def name_list(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# A column with one of these names is the label whatever it holds.
SURE_LABELS = name_list("""
    label labels class category 类别 标签 分类 類別 標籤 分類 kategorie klasse categorie classe categoria
    clase etiqueta etiquette etichetta категория класс метка ラベル カテゴリ 라벨 레이블 श्रेणी
""")
# Where references are screened for a review.
SCREENING = name_list("""
    asreviewlabel included include labelincluded includedlabel finalincluded includedfinal includedflag inclusion
    relevant decision
""")
# Within a role, earlier names win.
SYNONYMS = {
    "label": SURE_LABELS
    + name_list("""
        target categories classes intent topic sentiment polarity emotion
    """)
    + SCREENING
    + name_list("tag tags genre section type queue department y cat rating stars 类型 类目 主题 情感 意图 栏目 類型"),
    "title": name_list("""
        title headline subject heading head 标题 题目 题名 標題 題目 titel betreff titre objet titulo asunto
        titolo заголовок タイトル 件名 제목 शीर्षक
    """),
    "abstract": name_list("""
        abstract summary lead snippet excerpt teaser synopsis abst 摘要 简介 概要 簡介 zusammenfassung
        resume resumen resumo аннотация 要約 요약
    """),
    "body": name_list("""
        body text content fulltext article document message review sentence tweet comment description
        texts contents utterance question query post story narrative complaint feedback sms msg doc desc
        正文 内容 文本 评论 句子 描述 內容 評論 inhalt nachricht beschreibung texte contenu texto contenido
        testo текст 本文 テキスト 본문 내용 पाठ
    """),
    "split": name_list("split partition subset set dataset fold usage istest istrain 划分 数据集 劃分"),
}
ROLE_OF = {name: role for role, names in SYNONYMS.items() for name in names}
# Words that make a column a fact about a text, such as review_id or text_length.
BOOKKEEPING = frozenset(
    name_list("""
        id ids uid uuid guid idx index no nr number num key row unnamed count length len date time
        timestamp created updated year month day url link path file filename author user username
        编号 序号 日期 时间 作者
    """)
)
CODE_WORDS = frozenset(name_list("id no nr number num idx index"))  # "Queue ID" is still the queue
# Words that make a column one about a text's makers or source: prose, perhaps, but not the text.
CREDITS = frozenset(
    name_list("""
        authors editors creator creators affiliation affiliations funding citation references doi
        correspondence addresses copyright publisher journal
    """)
)
SPLIT_PARTS = {
    **dict.fromkeys(name_list("train training trn trainset trainingset 训练 训练集 訓練 訓練集"), "train"),
    **dict.fromkeys(name_list("test testing tst testset holdout heldout 测试 测试集 測試 測試集"), "test"),
    **dict.fromkeys(name_list("dev development val valid validation eval 验证 验证集 开发集 驗證集"), "dev"),
}


def words_of(name: str) -> list[str]:
    """`Ticket_Catégorie` and `ticketCategorie` both give `ticket`, `categorie`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    plain = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", spaced).casefold())
    return re.findall(r"[a-z0-9]+|[^\x00-\x7f]+", unicodedata.normalize("NFC", plain))


def key_of(name: str) -> str:
    return "".join(words_of(name))


def exact_role(name: str) -> str | None:
    return ROLE_OF.get(key_of(name))


def is_bookkeeping(name: str) -> bool:
    return not BOOKKEEPING.isdisjoint(words_of(name))


def is_credit(name: str) -> bool:
    return not CREDITS.isdisjoint(words_of(name)) or key_of(name) in ("sourcetitle", "publicationtitle")


def name_rank(name: str, role: str) -> int | None:
    """How well a name fits a role, 0 being best. Whole synonyms come before names such as `review_text`."""
    synonyms = SYNONYMS[role]
    if exact_role(name):
        return synonyms.index(key_of(name)) if exact_role(name) == role else None
    words = words_of(name)
    # Chinese has no spaces: 新闻标题 ends in its synonym.
    known = [word for word in (*words, *(w[-2:] for w in words if not w.isascii())) if word in ROLE_OF]
    if not known or ROLE_OF[known[-1]] != role or len(words) > 4:
        return None
    gives_label_away = not set(known).isdisjoint(SURE_LABELS)  # as label_text would
    if role != "label" and (gives_label_away or is_credit(name)):
        return None
    is_code = role == "label" and BOOKKEEPING.intersection(words) <= CODE_WORDS
    if is_bookkeeping(name) and known[-1] not in SURE_LABELS and not is_code:
        return None
    is_aside = is_bookkeeping(name) or "status" in words  # a ticket's "Status Category" is not in its text
    return len(synonyms) * (2 if is_aside else 1) + synonyms.index(known[-1])


def header_score(cells: list[str]) -> int:
    """How many of the cells are usual column names."""
    return len({key_of(cell) for cell in cells if len(cell) <= 40} & ROLE_OF.keys())


def split_part_in(name: str) -> str | None:
    """`train`, `test` or `dev` for a file or folder named like `news-train` or `test_corpus`."""
    parts = {SPLIT_PARTS.get(word.rstrip("0123456789")) for word in words_of(name)} - {None}
    return parts.pop() if len(parts) == 1 else None
