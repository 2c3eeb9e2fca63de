from mtwhy.text.memo import WordMemo


def test_a_word_is_worked_out_once():
    asked = []
    lengths = WordMemo(lambda words: asked.extend(words) or [len(word) for word in words])
    assert lengths(["a", "bb"]) == [1, 2]
    assert lengths(["ccc", "bb", "a"]) == [3, 2, 1]
    assert asked == ["a", "bb", "ccc"]


def test_too_many_words_are_answered_and_then_forgotten():
    asked = []
    numbers = WordMemo(lambda words: asked.extend(words) or [int(word) for word in words])
    assert numbers([str(number) for number in range(100_000)]) == list(range(100_000))
    assert numbers(["7"]) == [7]
    assert asked.count("7") == 2
