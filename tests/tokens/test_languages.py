import pytest

from langvar.errors import LangvarError
from langvar.tokens import languages


@pytest.mark.parametrize("given", ["xx", "jp", "", "fr,de", "frensh"])
def test_unknown_languages_are_refused(given):
    with pytest.raises(LangvarError, match="There is no language"):
        languages.code(given)


def test_stop_words():
    assert {"le", "et", "l'"} <= languages.stop_words("fr") and "the" not in languages.stop_words(
        "fr"
    )
    assert "og" in languages.stop_words("nb")
    assert languages.stop_words("cy") == set()


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("fr", "Le maire dit que l'école du village ne sera pas fermée avant la fin de l'année."),
        ("it", "Il sindaco dice che la scuola non sarà chiusa prima della fine dell'anno."),
        ("es", "El alcalde dice que la escuela del pueblo no se cerrará hasta el fin del año."),
        ("pt", "O prefeito diz que a escola da aldeia não será fechada até ao fim do ano."),
        ("de", "Der Bürgermeister sagt, dass die Schule nicht vor dem Sommer geschlossen wird."),
        ("ru", "Мэр говорит, что школу в селе не закроют до конца года, но это ещё не решено."),
        ("tr", "Başkan, köy okulunun yıl sonuna kadar kapatılmayacağını söyledi."),
        (None, "The mayor says that the village school won't close before de Gaulle's visit."),
        (None, "harbour ferry clinic w1 w2 a e o"),
    ],
)
def test_guesses(language, sentence):
    assert languages.guess(f"{sentence} " * 10) == language
