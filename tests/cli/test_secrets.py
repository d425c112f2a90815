"""One table of names, tried in every place that stores or publishes a user's settings."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from bundles import bundled, contents
from logits import folder, kld, pair, token_ids
from plans import command, journal, plan, run
from producers import json_of, read
from records import files, record
from support import reproaudit, write

SECRET = [
    *("api_key", "apikey", "apiKey", "OPENAI_API_KEY", "api_key_2", "access_key", "private_key"),
    *("hf_token", "auth_token", "GITHUB_TOKEN", "session_token", "github_pat", "db_pass"),
    *("password", "PGPASSWORD", "passwd", "ssh_passphrase", "secret", "client_secret_id"),
    *("credential", "credentials", "authorization", "hf_auth", "oauth", "cookie", "jwt", "bearer"),
    *("oauth_token", "SERPAPI_KEY", "X_RapidAPI_Key", "passWord", "BASICAUTH", "passwords"),
]
POSSIBLY_SECRET = ["token", "comet_key", "slack_token", "headers"]
NOT_SECRET = ["max_tokens", "tokenizer", "keyword", "passes", "author", "pattern", "header_size"]
# Only an environment variable with one of these names counts as a secret.
NOT_SECRET_SETTINGS = ["eos_token", "key", "sort_key", "cache_key", "pass", "token_budget"]
NAMES = SECRET + POSSIBLY_SECRET + NOT_SECRET + NOT_SECRET_SETTINGS


def values(length):
    return {name: hashlib.sha256(name.encode()).hexdigest()[:length] for name in NAMES}


def as_flags(settings):
    return [word for name, value in settings.items() for word in (f"--{name}", value)]


def text_of_folder(path):
    return b"".join(contents(Path(path)).values()).decode()


def bundle_of(settings):
    run_record = record({"x": 1}, settings=settings)
    return text_of_folder(bundled("audit", *files(run_record, run_record)))


def study_of(measurement, **keys):
    run(plan({"m": measurement}, **keys))
    return text_of_folder("out")


def config_env_of(text):
    logits = folder("r", [pair(10)[0]], token_ids((1, 11)))
    write("r/config.env", text)
    return json.dumps(kld(logits, logits))


def lm_eval_of(model_args):
    results = json_of("lm-eval-0.3.json")
    results["config"]["model_args"] = model_args
    return json.dumps(read(results))


def assignments(settings, separator):
    return separator.join(f"{name}={value}" for name, value in settings.items())


# Each takes the settings, and returns all the text that was stored.
REPLACING_PLACES = {
    "bundle field": bundle_of,
    "bundle assignment": lambda settings: bundle_of({"args": assignments(settings, ",")}),
    "bundle flag": lambda settings: bundle_of({"args": " ".join(as_flags(settings))}),
    "bundle list": lambda settings: bundle_of({"args": as_flags(settings)}),
    "plan assignment": lambda settings: study_of(command("echo", assignments(settings, " "))),
    "plan flag": lambda settings: study_of(command("echo", " ".join(as_flags(settings)))),
    "plan list": lambda settings: study_of(command("echo", *as_flags(settings))),
}
OMITTING_PLACES = {
    "config.env name": lambda settings: config_env_of(assignments(settings, "\n")),
    "config.env flag": lambda settings: config_env_of(
        "".join(f"A{i}=--{name} {settings[name]}\n" for i, name in enumerate(settings))
    ),
    "lm-eval text": lambda settings: lm_eval_of(assignments(settings, ",")),
    "lm-eval object": lm_eval_of,
}
PLACES = REPLACING_PLACES | OMITTING_PLACES


def hidden_names(store, settings):
    stored = store(settings)
    return [name for name, value in settings.items() if value not in stored]


@pytest.mark.parametrize("place", PLACES)
def test_every_place_hides_the_same_names(place):
    expected = SECRET + POSSIBLY_SECRET + (["key"] if place.startswith("lm-eval") else [])
    assert hidden_names(PLACES[place], values(32)) == expected


@pytest.mark.parametrize("place", PLACES)
def test_a_short_value_of_a_possible_secret_is_left_out_but_not_replaced(place):
    settings = values(10)
    if place.startswith("plan"):
        del settings["token"]  # a plan's --token is hidden at any length of 8 or more
    also_hidden = {
        "config.env": ["token", "comet_key", "slack_token"],
        "lm-eval": [*POSSIBLY_SECRET, "key"],
    }.get(place.split()[0], [])
    assert hidden_names(PLACES[place], settings) == SECRET + also_hidden


@pytest.mark.parametrize(
    "line",
    [
        "U=https://me:pa$s-Zq7@example.org",
        'ARGS="-token Zq7"',
        'ARGS="login password Zq7"',
        'ARGS="--api-key -Zq7"',
        'H="bearer Zq7"',
    ],
)
def test_config_env_leaves_out_a_short_secret_however_it_is_written(line):
    assert "Zq7" not in config_env_of(line)


@pytest.mark.parametrize(
    "line",
    [
        "ARGS=--kv-cache-dtype fp{} --header x",
        "HEADERS={}",
        "IMAGE_TOKEN_2={}",
        "PROMPT=monkey number {}",
    ],
)
def test_a_difference_in_a_config_env_line_without_a_secret_makes_runs_incomparable(line):
    records = [json.loads(config_env_of(line.format(number))) for number in (8, 16)]
    assert "**incomparable**" in reproaudit("audit", *files(*records)).stdout


def test_a_variable_is_hidden_if_any_word_of_its_name_could_mean_a_secret():
    hidden = hidden_names(lambda settings: study_of(command("env"), env=settings), values(32))
    assert hidden == SECRET + POSSIBLY_SECRET + NOT_SECRET_SETTINGS


@pytest.mark.parametrize("place", ["bundle", "plan", "config.env"])
@pytest.mark.parametrize(
    ("text", "is_secret"),
    [
        ("https://me:{}@example.org/v1", True),
        ("-H 'Authorization: Bearer {}'", True),
        ("-H 'Bearer {}'", True),
        ("https://me:a${}@example.org/v1", True),
        ("auth: password: {}", True),
        ("-api-key {}", True),
        ("--header=X-Api-Key:{}", True),
        ('{{"jwt": "{}"}}', True),
        ("login hf_{}", True),
        ("login sk-proj-{}", True),
        ("docker://{}@sha256:0123", False),
        ("--revision {}", False),
    ],
)
def test_a_secret_is_recognised_by_its_form(place, text, is_secret):
    value = "Zq7" * 12
    store = {
        "bundle": lambda line: bundle_of({"args": line}),
        "plan": lambda line: study_of(command("echo", line)),
        "config.env": lambda line: config_env_of(f"ARGS=x {line}"),
    }[place]
    assert (value not in store(text.format(value))) == is_secret


def test_ordinary_values_of_possible_secrets_are_published():
    settings = {
        "config_key": "llama-3-8b-instruct-q4-k-m",
        "image_token": "<|start_of_a_long_image_0123456789ab|>",
        "auth": "none",
        "note": "the bearer of --api-key $KEY and --password --verbose",
    }
    assert hidden_names(bundle_of, settings) == []


def test_hiding_more_secrets_does_not_change_the_hashes_that_let_a_run_resume():
    line = "--jwt first-secret --api-key second-secret https://me:third-secret@example.org"
    variables = {"BEARER": "fourth-secret", "EOS_TOKEN": "end-of-text"}
    run(plan({"m": command("true", line)}, env=variables))
    assert not re.search(r"(first|second|third|fourth)-secret", text_of_folder("out"))
    hashes = journal()[0]["sha256"]
    # As version 0.1.0 wrote them for this plan.
    assert hashes["plan"] == "60535c4dff7baeddabf41472dd8f149688893dcc157b672701c791b86d845fd9"
    assert (
        hashes["variable BEARER of r1"]
        == "a79ffb51b8629e20f7b583b527f551dd02a9ea2e902eae7d88c455f569e80aa0"
    )
    assert not any("EOS_TOKEN" in key for key in hashes)
