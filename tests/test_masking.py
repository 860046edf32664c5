import pytest

from dvc_iso_lineage.masking.masker import Masker
from dvc_iso_lineage.model.config import Mask


@pytest.mark.parametrize(
    "shown",
    [
        "PGPASSWORD=*** psql -h db",
        "fetch --token *** --out a",
        "fetch --api-key='***' a",
        'ogr2ogr a.gpkg "PG:host=db password=*** user=gis"',
        "ogr2ogr a.gpkg PG:\"host=db password='***'\"",
        "ogrinfo 'MSSQL:server=db;uid=gis;pwd=***;database=x'",
        "ogrinfo MYSQL:gis,password=***",
        "ogrinfo OCI:gis/***@db",
        "gdalinfo --config AWS_SECRET_ACCESS_KEY *** /vsis3/b/a.tif",
        "gdalinfo --config GDAL_HTTP_USERPWD *** a",
        "https://***@example.org/a.git",
        "https://example.org/a?x=1&sig=***&y=2",
        "https://example.org/a?X-Amz-Credential=***&X-Amz-Signature=***",
        "https://example.org/wms?key=***",
        "DefaultEndpointsProtocol=https;AccountName=a;AccountKey=***;Suffix=b",
        "curl -H 'Authorization: Bearer ***' a",
        'curl -H "X-Api-Key:***" a',
        "curl -s -u gis:*** a",
        """curl -d '{"user": "gis", "password": "***"}' a""",
        r'curl -d "{\"client_secret\": \"***\"}" a',
        "sqlcmd -S db -U sa -P *** && unzip -P *** a.zip && 7z x -p*** a.7z",
        "lftp -u gis,*** host; smbclient //host/share -U gis%***; curl -b 'session=***' a",
        "load --dsn root:***@tcp(db)/gis --wandb-key *** https://example.org/a?MAP_KEY=***",
        "notify https://example.org/api/webhooks/***",
        "mysql -u gis -p*** db",
        "sshpass -p *** scp a b",
        "train db.password=*** epochs=3",
        "aws configure set aws_secret_access_key ***",
        "python /home/***/run.py --in=/Users/***/a /mnt/c/Users/***/b ../../home/***/c",
        r"python C:\Users\***\run.py C:/Users/***/a file:///home/***/b ssh://host/home/***/c",
    ],
)
def test_secrets_are_masked_and_the_rest_stays(shown):
    assert Masker(Mask()).text(shown.replace("***", "Zq7xK2")) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("postgresql://gis:p@ss/w0rd@db/x", "postgresql://***@db/x"),
        ("ftp://me@example.org:pw@host/a", "ftp://***@host/a"),
        ("x --password 'two words' y", "x --password '***' y"),
        ("x --password '$ECRET' y", "x --password '***' y"),
        (r"C:\Users\Two Words\a", r"C:\Users\***\a"),
        ("use ghp_" + "a1" * 18, "use ***"),
        ("use AKIA" + "A1" * 8, "use ***"),
    ],
)
def test_awkward_secrets(text, shown):
    assert Masker(Mask()).text(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "train --max-tokens 512 --tokenizer bert --pad-token '[PAD]' --sort-key name",
        "psql --no-password db --password-file pw.txt",
        'fetch --token "$TOKEN" --password ${PASSWORD} --secret $(cat s)',
        "select --pass ASCENDING --low-pass 3 --author me",
        "docker run -u 1000:1000 -p 80:80 image@sha256:abc; mkdir -p out",
        "ssh://git@example.org:22/a.git https://example.org:8080/a@b abfss://box@account/a",
        "data/home/prices.csv https://example.org/home/index.html",
        "docker run -v $PWD:/work -v ${PWD}:/more image; python login.py -p 8080",
        "join --key visit_date --group-key B04 --s3-key raw/2024/a.tif --pass 2 --auth oauth",
        "read /data/home/prices.csv; psql --password -h db; wget a.zip -P data",
        "The password is kept in a vault.",
    ],
)
def test_innocent_text_stays(text):
    assert Masker(Mask()).text(text) == text


def test_parameters_are_masked_by_name_at_any_depth():
    values = {
        "db": {"user": "gis", "password": 123456, "use_token": True},
        "secrets": {"maps": "abc", "region": "eu"},
        "api": {"key": "abc"},
        "args": ["--token", "abc", "--size", 3],
        "key": "id",
        "more": {"map_key": "9f8e7d6c5b", "api_token": 99887766, "fill_pass": "linear"},
    }
    assert Masker(Mask()).parameter("token", {"model": "bert"}) == {"model": "bert"}
    assert Masker(Mask()).parameter("", values) == {
        "db": {"user": "gis", "password": "***", "use_token": True},
        "secrets": {"maps": "***", "region": "eu"},
        "api": {"key": "***"},
        "args": ["--token", "***", "--size", 3],
        "key": "id",
        "more": {"map_key": "***", "api_token": "***", "fill_pass": "linear"},
    }


def test_the_config_adds_patterns_and_exempts_false_alarms():
    mask = Masker(Mask(patterns=(r"site-\d+", r"pin (\d+)"), exempt=("page_token", "public")))
    assert mask.text("site-12 pin 34 page_token=a token=public token=b") == (
        "*** pin *** page_token=a token=public token=***"
    )


def test_two_sources_that_differ_in_a_secret_stay_two(folder):
    deps = ", ".join(f"{{path: 'https://example.org/a?token=Zq7xK{n}'}}" for n in (1, 2))
    folder.write({"dvc.lock": f"s: {{cmd: x, deps: [{deps}]}}"})
    assert len(folder.xml().findall("{*}source")) == 2


def test_a_secret_variable_is_masked_everywhere_even_after_it_is_changed(empty):
    stage = "{cmd: 'dvc-iso-lineage run -- echo ${db.password} > out', outs: [out]}"
    empty.write({"dvc.yaml": f"stages:\n  s: {stage}\n", "params.yaml": "db: {password: Zq7xK2}"})
    empty.tool("init")
    empty.dvc("repro")
    empty.commit()
    empty.write({"params.yaml": "db: {password: Zq7xK3}"})
    shown = [
        empty.tool("emit", "-o", "-"),
        empty.tool("check", status=1),
        empty.tool("trace", "out"),
    ]
    empty.dvc("repro")
    shown += [empty.tool("diff", "--format", form) for form in ("text", "json", "markdown")]
    text = "".join(done.stdout + done.stderr for done in shown) + str(empty.receipts())
    assert "Zq7xK" not in text
    assert "db.password  *** -> ***" in text
