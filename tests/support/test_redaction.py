import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.redaction import redact

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zx81" + "qLm0Pw7Rt5Yv3Bn6" * 2
PEM = "-----{} RSA PRIVATE KEY-----"

SECRETS = [
    ('{"user": "ann", "password": "correct horse"}', "correct horse"),
    ('{"password":"swordfish","remember":true}', "swordfish"),
    ('{\\"password\\": \\"swordfish\\"}', "swordfish"),
    ('{"password": "sword\\"fish tail"}', "tail"),
    ("{'api_key': 'abcdef'}", "abcdef"),
    ('{"clientSecret": "abcdef"}', "abcdef"),
    ("<password>swordfish</password>", "swordfish"),
    ("DB_PASSWORD=swordfish", "swordfish"),
    ("SECRET_KEY_BASE=abcdef", "abcdef"),
    ("Password:\nswordfish", "swordfish"),
    ("**Password:** swordfish", "swordfish"),
    ("mysql --password swordfish9", "swordfish9"),
    ("my password is swordfish", "swordfish"),
    ("My password is: swordfish.", "swordfish"),
    ("my password's swordfish9", "swordfish9"),
    ("my password is 'correct horse'", "horse"),
    ("my password is fishing and it fails", "fishing"),
    ("I changed the password to Tr0ub4dor&3 and it fails", "Tr0ub4dor"),
    ("the password for the router is hunter2", "hunter2"),
    ("I log in with password hunter22", "hunter22"),
    ("my password is Summer2024", "Summer2024"),
    ("the password for it is ABC1234", "ABC1234"),
    ("My password for the admin account on the staging server is Hunter2!x", "Hunter2"),
    ("my password is butterfly please help", "butterfly"),
    ("my password is fishing please help", "fishing"),
    ("my password is actually swordfish", "swordfish"),
    ("the 2FA code is 482913", "482913"),
    ("Hunter2!x is my password", "Hunter2"),
    ("Hunter2! is my password", "Hunter2"),
    ("I used Hunter2!x as the password", "Hunter2"),
    ('I typed "hunter22", which is the password.', "hunter22"),
    ("passwords are Hunter2!x and Other9$y", "Hunter2"),
    ("passwords are Hunter2!x and Other9$y", "Other9"),
    ("login: bob / Hunter2!x", "Hunter2"),
    ("curl -u bob:Hunter2x", "Hunter2"),
    ("curl --user 'bob:swordfish' https://example.com", "swordfish"),
    ("recovery code: ABCD-EFGH-1234", "EFGH"),
    ("Kennwort: Geheim123", "Geheim"),
    ("Mein Passwort ist geheim", "geheim"),
    ("我的密码是abc12345", "abc12345"),
    ("my PIN is 4821", "4821"),
    ("my API key is 9f8e7d6c5b4a", "9f8e7d6c5b4a"),
    ("https://example.com/cb?access_token=abcdef&page=2", "abcdef"),
    ("https://example.com/file?sig=abcdef", "abcdef"),
    ("postgres://ann:sword:fish@db/shop", "fish"),
    ("Authorization: Basic YW5uOnN3b3JkZmlzaA==", "YW5u"),
    ("Cookie: sessionid=abcdef; theme=dark", "abcdef"),
    (f"curl -H 'x: Bearer {RANDOM}'", RANDOM),
    *(
        (f"I used {prefix}{RANDOM} today", RANDOM)
        for prefix in ["sk-ant-api03-", "sk_live_", "ghp_", "xoxb-", "AIza", "hf_", "pd_"]
    ),
    ("AKIA" + "IOSFODNN7EXAMPLE", "IOSFODNN7"),
    (f"eyJ{RANDOM}.{RANDOM}.{RANDOM}", RANDOM),
    (f"{PEM.format('BEGIN')}\n{RANDOM}\n{PEM.format('END')}", RANDOM),
    (f"{PEM.format('BEGIN')}\n{RANDOM}", RANDOM),
    ("card 4111 1111 1111 1111", "1111"),
    ("card 4111-1111-1111-1111 12/29", "1111"),
    ("4111111111111111 123", "1111"),
    ("卡号4111111111111111谢谢", "1111"),
    ("Amex 3782 822463 10005", "822463"),
    ("I paid in 2024 4111 1111 1111 1111", "1111"),
    ("IBAN DE89 3704 0044 0532 0130 00 please", "0532"),
    ("gb82west12345698765432", "12345698"),
    ("my account number is 12345678", "12345678"),
    ("write to ann.lee+shop@mail.example.co.uk.", "ann.lee"),
    ("josé@exämple.es", "jos"),
    ("?user=ann%40example.com", "ann"),
]

HARMLESS = [
    "Order 4111111111111111 has not come",
    "order #112-4567890-1234567, invoice INV-2024-000123",
    "Tracking 1Z999AA10123456784",
    "Version 10.2.3.4567 on Windows 11 23H2, build 22631.3007",
    "Error 0x80070005, then ORA-01017 and SQL30082N",
    "I get password error E1234",
    "Invalid password, ORA-01017",
    *(f"Logged at 2026011510300{second}" for second in range(10)),
    "After the password reset I get ERR_AUTH_42",
    "Password reset is broken since v2.4.1",
    "The error after entering my password is 0x80070005",
    "My password is wrong, it says.",
    "My password is not accepted and the token is expired.",
    "The password is case-sensitive, right?",
    "The password was entered twice.",
    "My password is managed by my employer",
    "I forgot my password. How do I reset it?",
    "How do I change the password on my iPhone?",
    "Invalid token: expired",
    "Where do I find my API key?",
    "The spinner is stuck and the shipping is slow",
    "Request 550e8400-e29b-41d4-a716-446655440000 at 2026-01-15 10:30:00 from 192.168.1.20",
    "https://example.com:8443/help/reset-password?page=2",
    "npm install left-pad@1.3.0",
    "max_tokens=4096",
    "Unexpected token '<'",
    "Unexpected token 'export'",
    "token TOKEN_EXPIRED_401",
    "token ERR_AUTH_4012",
    "Invalid token: ERR_AUTH_4012",
    "Forgot password: cannot log in",
    "My password is suddenly wrong",
    "The verification code is not arriving",
    "Since 2.4.1-beta3 on Windows11 my password fails with E1234, SQL30082N, err_auth_42 or 0x8007000e",
    "I need the password for order ab12345, order 88123 and INV-2024-000123 within 30days",
    "My password fails. The laptop is called office7b.",
    '{"password_set": true, "device": "laptop42"}',
    "docker run -u 1000:1000 sync",
]


@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_a_secret_goes(text, secret):
    assert secret in text
    assert secret not in redact(text)


@pytest.mark.parametrize("text", HARMLESS)
def test_what_a_diagnosis_needs_stays(text):
    assert redact(text) == text


def test_text_with_no_spaces_keeps_its_words():
    words = "同步失败" * 20

    assert (
        redact(f"{words}ann@example.com{words}sk-{RANDOM}{words}") == f"{words}[email]{words}[secret]{words}"
    )


def test_only_the_secret_goes():
    text = "Order 88123: ann@example.com, password=hunter2 and card 4111 1111 1111 1111 gave E42 in 3.1.4"

    assert redact(text) == "Order 88123: [email], password=[secret] and card [card number] gave E42 in 3.1.4"


@settings(max_examples=200, derandomize=True, database=None, deadline=None)
@given(
    before=st.text(max_size=30),
    form=st.sampled_from(["password={}", '"token": "{}"', "my password is {}", "ftp://ann:{}@host", "sk-{}"]),
    secret=st.text(string.ascii_letters + string.digits, min_size=10, max_size=40).map("Q7{}".format),
    after=st.text(max_size=30),
)
def test_a_secret_goes_whatever_surrounds_it(before, form, secret, after):
    assert secret not in redact(f"{before} {form.format(secret)} {after}")
