"""The tickets that both desks are loaded with: the same texts, statuses and people, from a fixed seed."""

import random
from itertools import accumulate, product

COMMON_WORD = "invoice"  # in about a third of the tickets
RARE_WORD = "zeppelin"  # in ten of them
STAFF = 20  # users 1 to 20; customers follow
PRODUCTS = 4
TEXTS = 4_000  # of each kind
LONG_TICKETS = range(2_001, 100_000, 4_000)  # each has 100 messages


def texts():
    """Rows of number, subject, a customer's 50 words, and a reply's 70 with Markdown in every other one."""
    chance = random.Random(7)
    syllables = ["".join(pair) for pair in product("bdfghklmnprstvw", "aeiou")]
    vocabulary = ["".join(chance.choices(syllables, k=min(4, len(str(rank))))) for rank in range(20_000)]
    vocabulary[40] = COMMON_WORD
    by_zipf = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(count):
        return " ".join(chance.choices(vocabulary, cum_weights=by_zipf, k=count))

    def sentence():
        joint = chance.choice([" ", ", ", ", ", "'s ", "-", ": ", f" {chance.randrange(9999)} "])
        return f"{words(5).capitalize()}{joint}{words(5)}{chance.choice('.....?!')}"

    def paragraph(sentences):
        return " ".join(sentence() for _ in range(sentences))

    for number in range(TEXTS):
        question = f"{paragraph(3)}\n\n{paragraph(2)}"
        steps = (
            f"1. {words(6)} **{words(2)}**.\n2. {words(6)} `{words(2)}`.\n"
            f"3. {words(11)} [{words(3)}](https://example.com/help/{number})."
        )
        reply = f"{paragraph(3)}\n\n{steps if number % 2 else paragraph(3)}\n\n{paragraph(1)}"
        yield number, words(6).capitalize(), question, reply


def stage(cursor, size):
    """Leaves the tables `texts` and `plan`, and the view `said`, for a desk's loader to select from."""
    cursor.execute("CREATE UNLOGGED TABLE texts (n int PRIMARY KEY, subject text, question text, reply text)")
    with cursor.copy("COPY texts FROM STDIN") as copy:
        for row in texts():
            copy.write_row(row)
    cursor.execute(f"""
        CREATE FUNCTION die(n bigint, salt int, sides int) RETURNS int IMMUTABLE LANGUAGE sql
            AS 'SELECT (hashint8(n * 64 + salt) & 2147483647) % sides';

        -- One ticket in 20 is unfinished: 41% of the newest tenth, and 1% of the rest.
        CREATE UNLOGGED TABLE plan AS
        SELECT id, status, with_ai, opened, is_long,
            with_ai AND status = 'waiting' AND die(id, 4, 100) < 5 AS awaits_approval,
            CASE WHEN NOT with_ai AND (status <> 'open' OR die(id, 5, 2) = 0)
                THEN 1 + die(id, 6, {STAFF}) END AS assignee,
            (ARRAY[1, 1, 2, 2, 2, 2, 2, 3, 3, 4])[1 + die(id, 7, 10)] AS priority,
            1 + die(id, 8, {PRODUCTS}) AS product,
            {STAFF} + 1 + die(id, 9, {size // 5}) AS customer,
            die(id, 10, {TEXTS}) AS text
        FROM generate_series(1, {size}) id,
            LATERAL (SELECT id = ANY(ARRAY{list(LONG_TICKETS)}) AS is_long) l,
            LATERAL (SELECT CASE
                WHEN is_long THEN 'open'
                WHEN die(id, 1, 100) < CASE WHEN id > {size} * 0.9 THEN 41 ELSE 1 END
                    THEN (ARRAY['open', 'waiting'])[1 + die(id, 2, 2)]
                ELSE (ARRAY['resolved', 'resolved', 'closed'])[1 + die(id, 2, 3)] END AS status) s,
            LATERAL (SELECT
                NOT is_long AND die(id, 3, 100) < CASE status WHEN 'open' THEN 0 ELSE 40 END AS with_ai,
                now() - interval '2 hours' - ({size} - id) * interval '1 minute' AS opened) a;

        -- The customer, a reply and the customer again. A long ticket goes on by turns.
        CREATE VIEW turns AS
        SELECT plan.*, turn % 2 = 0 AS is_customers, opened + turn * interval '1 minute' AS written,
            CASE WHEN turn < 3 THEN id * 3 - 2 + turn ELSE {size * 3} + id + turn END AS message,
            die(id * 128 + turn, 11, {TEXTS}) AS says,
            CASE WHEN turn = 0 AND id % {size // 10} = 77 THEN ' {RARE_WORD}' ELSE '' END AS rarity
        FROM (
            SELECT plan.*, turn FROM plan, generate_series(0, 2) turn
            UNION ALL SELECT plan.*, turn FROM plan, generate_series(3, 99) turn WHERE is_long
        ) plan;
        CREATE VIEW said AS
        SELECT turns.*, CASE WHEN is_customers THEN question ELSE reply END || rarity AS body
        FROM turns JOIN texts ON n = says;
        ANALYZE texts, plan;
    """)
