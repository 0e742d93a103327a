"""Russian."""

from .facts import Facts, FunctionWords

FACTS = Facts(
    words=FunctionWords(
        negations="не",
        only="только просто",
        conditions="если",
        negative_conjunctions="ни",
        negative_markers="без",
        additions="и",
        contrasts="а* но",
        between="между среди",
        together="вместе совместно",
        mutual_predicates="встретиться встречаться договориться объединиться пожениться сравнить",
        attitudes="""
            говорить думать заявить надеяться обещать отрицать планировать сказать сообщать сообщить
            считать утверждать хотеть
        """,
        implicatives="начать начинать продолжать продолжить смочь стать суметь успеть",
        hedges="вероятно возможно наверное предположительно якобы",
        source_markers="согласно",
        unreal_markers="будто чтобы",
    ),
)
