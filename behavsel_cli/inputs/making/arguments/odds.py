"""How often each choice is made. All were tuned together for picking well, and none is delicate."""


class Odds:
    # The manner of a whole input.
    SIGNED = 0.25  # Most tasks are about positive numbers.
    WITH_ZERO = 0.4  # Zero is an edge case, but among the seeds of many tasks.
    FLOATING = 0.3  # Only where the programs test for floats.

    # How it is made.
    PLANT_CONSTANT = 0.25  # Until each has had its turn.
    AFRESH = 0.5  # Otherwise a parent gets a few edits, which keeps what made it valid.
    RENEW_ARGUMENT = 0.8  # One that stays may be a mode or a key, which chance would not hit again.
    ECHO = 0.35  # A target that is in the list, or a prefix of the text.

    # What the seeds share is mostly restored. The rest tries whether it was chance.
    EQUAL_LENGTHS = 0.9
    INDEX_WITHIN = 0.8
    SORTED_LIKE_SEEDS, SORTED_ANYWAY = 0.5, 0.05

    # Collections.
    FILLED_WHEN_NESTED = 0.7  # An empty row or word is rarely meant.
    FEW_DISTINCT = 0.15  # Ties and repeats are where programs part.

    # Numbers.
    NEAR_CONSTANT = 0.1
    NEW_NUMBER = 0.3  # In place of a nudge, which never gets far.
    EDIT_DIGITS = 0.4  # For tasks about palindromes and digit sums.

    # Text.
    RENEW_TOKEN = 0.6
    LETTER_OF_CONSTANT = 0.15  # Such as a vowel, or a separator that the code looks for.
    LETTER_OF_SEEDS = 0.4  # Otherwise any of its class.

    # Once the search has widened.
    SURPRISE = 0.4
    SET_OPTION = 0.5

    EVEN = 0.5
