from collections import defaultdict
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circulation.sip2.conversation import Conversation
from circulation.sip2.messages import FIXED_FIELDS, Code, Garbled, compose, parse, seal
from circulation.sip2.resends import Recent
from tests import factories
from tests.self_service.machines import is_intact, machine

STAMP = "20270104    120000"


def test_checksums_are_those_of_the_standard():
    assert seal("96", None, True) == b"96AZFEF6\r"
    assert parse(b"97AZFEF5").code == Code.RESEND
    assert parse(b"9300CNLoginUserID|COLoginPassword|CPLocationCode|AY5AZEC7B").sequence == "5"


@pytest.mark.parametrize("units", [lambda text: text.encode(), lambda text: map(ord, text)])
def test_a_checksum_may_add_bytes_or_characters(units):
    text = f"17{STAMP}AO图书馆|AB书1|AY3AZ"
    assert parse(f"{text}{-sum(units(text)) & 0xFFFF:X}".encode())["AB"] == "书1"


@pytest.mark.parametrize(
    "line", [b"", b"9", b"42", b"97AZFEF4", b"11YN2027", b"17AO|AB123456789012345|"]
)
def test_what_is_no_request_is_garbled(line):
    with pytest.raises(Garbled):
        parse(line)


@given(st.sampled_from([b"", *(code.encode() for code in Code)]), st.binary(max_size=120))
@settings(max_examples=400)
def test_any_bytes_are_a_request_or_garbled(code, rest):
    with suppress(Garbled):
        request = parse(code + rest)
        assert all(
            len(value) == FIXED_FIELDS[request.code][name] for name, value in request.fixed.items()
        )
        assert "\0" not in "".join(request.named.values())


@given(st.text(st.sampled_from("|\r\n\0\x85\u2028AYZ0 书") | st.characters(), max_size=300))
def test_no_text_can_add_a_field_or_end_a_message(title):
    line = seal(compose(f"17{STAMP}", [("AJ", title), ("AB", "1")]), "4", True)
    assert is_intact(line) and len(line.decode().splitlines()) == 1
    request = parse(line[:-1])
    assert (set(request.named), request["AB"], request.sequence) == ({"AJ", "AB"}, "1", "4")


@given(st.integers(0, 30), st.integers(0, 255))
def test_a_changed_byte_is_noticed(place, byte):
    line = seal(f"17{STAMP}AOMain|AB12345|", "4", True)[:-1]
    if line[place] != byte:
        with pytest.raises(Garbled):
            parse(line[:place] + bytes([byte]) + line[place + 1 :])


def test_any_request_from_a_terminal_gets_one_whole_answer(library):
    terminal, reader, copy = machine(), factories.reader(), factories.copy()
    conversation = Conversation("", defaultdict(Recent), has_hung_up=lambda: False)
    conversation.hear(f"9300CN{terminal.name}|CO{terminal.secret}|".encode())
    odd = ["", "0", "-1", "1e9", "9" * 30, "NaN", "²", "\0", "Y", "3", STAMP, "99999999    999999"]
    values = st.sampled_from(odd) | st.text(max_size=8)
    names = st.sampled_from(
        ["AA", "AB", "AD", "AJ", "BK", "BP", "BQ", "BS", "BV", "BW", "BY", "CG"]
    )

    @given(
        st.sampled_from(sorted(set(Code) - {Code.LOGIN, Code.RESEND})),
        st.text("YN+-*019 ", min_size=40, max_size=40),
        st.dictionaries(names, values, max_size=3),
    )
    @settings(max_examples=100)
    def answers(code, fixed, named):
        fields = {"AA": reader.card_number, "AB": copy.barcode} | named
        text = code + fixed[: sum(FIXED_FIELDS[code].values())]
        text += "".join(f"{name}{value}|" for name, value in fields.items())
        answer = conversation.hear(seal(text, "1", True)[:-1])
        assert is_intact(answer) and int(answer[:2]) == (
            98 if code == "99" else 24 if code == "01" else int(code) + 1
        )

    answers()
